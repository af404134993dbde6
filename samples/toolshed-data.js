const [MILL_LANE_ID, STATION_YARD_ID] = ["brn_q4x8", "brn_m2c6"];

const ITEM_ROWS = [
  ["itm_7k2f", "Cordless drill", "woodwork", MILL_LANE_ID, 2000, "18 V, with two batteries and a case of bits."],
  ["itm_3d9a", "Hammer drill", "woodwork", STATION_YARD_ID, 2500, "Corded, for brick and concrete."],
  ["itm_8w1n", "Jigsaw", "woodwork", MILL_LANE_ID, 1500, "Cuts curves in boards up to 60 mm thick."],
  ["itm_5r6t", "Orbital sander", "woodwork", STATION_YARD_ID, 1000, "Bring your own 125 mm discs."],
  ["itm_2h4j", "Hedge trimmer", "garden", MILL_LANE_ID, 2000, "Has a 55 cm blade and a 10 m cable."],
  ["itm_9p3v", "Lawn mower", "garden", STATION_YARD_ID, 3000, "Battery powered, with a grass box."],
  ["itm_6b7c", "Wheelbarrow", "garden", MILL_LANE_ID, 500, "Holds 90 litres."],
  ["itm_4s8e", "Step ladder", "decorating", MILL_LANE_ID, 1000, "Six steps, reaches a 3 m ceiling."],
  ["itm_1g5y", "Wallpaper steamer", "decorating", STATION_YARD_ID, 1000, "Runs for an hour on one filling."],
  ["itm_0z2u", "Tile cutter", "decorating", STATION_YARD_ID, 1500, "For tiles up to 60 cm."],
  ["itm_7m0q", "Pressure washer", "cleaning", MILL_LANE_ID, 3000, "130 bar, with a patio brush."],
  ["itm_3x6l", "Carpet cleaner", "cleaning", STATION_YARD_ID, 2500, "Shampoo is not included."],
];

export function createSeedData() {
  return {
    branches: [
      { id: MILL_LANE_ID, name: "Mill Lane", opening_hours: "Saturday 9:00 to 13:00" },
      { id: STATION_YARD_ID, name: "Station Yard", opening_hours: "Wednesday 17:00 to 20:00" },
    ],
    members: [
      { card_number: "1001", role: "keeper", door_password: "sample-door-code-1" },
      { card_number: "1002", role: "borrower", door_password: "sample-door-code-2" },
    ],
    items: ITEM_ROWS.map(([id, name, category, branch_id, deposit_cents, description]) => ({
      id,
      name,
      category,
      branch_id,
      deposit_cents,
      description,
      locked: false,
    })),
    reviews: [
      { id: "rev_a1", item_id: "itm_7k2f", card_number: "1002", rating: 5, text: "Put up six shelves on one charge." },
    ],
    repairs: [{ id: "rep_a1", item_id: "itm_7k2f", date: "2026-09-12", summary: "New chuck." }],
    loans: [
      { id: "lon_a1", status: "closed", card_number: "1002", branch_id: MILL_LANE_ID, due_date: "2026-10-03" },
      { id: "lon_a2", status: "open", card_number: "1002", branch_id: STATION_YARD_ID, due_date: "2026-11-18" },
    ],
    lines: [
      { id: "lin_a1", loan_id: "lon_a1", item_id: "itm_7k2f" },
      { id: "lin_a2", loan_id: "lon_a2", item_id: "itm_9p3v", note: "The grass box is cracked." },
    ],
    reports: [],
  };
}
