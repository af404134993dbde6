-- SQLite schema for the Toolshed repair workshop. `jobs.item_id` references an item in the Toolshed API.
CREATE TABLE volunteers (
  id INTEGER PRIMARY KEY,
  nickname TEXT NOT NULL UNIQUE,
  trade TEXT NOT NULL CHECK (trade IN ('electrics', 'blades', 'woodwork'))
);

CREATE TABLE jobs ( -- A repair job for one item.
  id INTEGER PRIMARY KEY,
  item_id TEXT NOT NULL, -- The item's id in the Toolshed API.
  fault TEXT NOT NULL,
  volunteer_id INTEGER REFERENCES volunteers (id), -- Null until a volunteer is assigned.
  status TEXT NOT NULL DEFAULT 'waiting' CHECK (status IN ('waiting', 'started', 'done'))
);

INSERT INTO volunteers (nickname, trade) VALUES ('sparks', 'electrics'), ('whetstone', 'blades');
INSERT INTO jobs (item_id, fault, volunteer_id, status) VALUES ('itm_7k2f', 'Worn brushes', 1, 'done');
