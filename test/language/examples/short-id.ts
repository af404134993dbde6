export default {
  SHORT_ID_PATTERN: ["id, uid, oid", "bid, grid, ids"],
};
