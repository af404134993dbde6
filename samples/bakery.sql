-- A wholesale bakery, for SQLite. `mcpgen samples/bakery.sql` makes a server and its database from this file.
PRAGMA foreign_keys = ON;

CREATE TABLE routes ( -- A delivery round, driven each morning.
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  leaves_at TEXT NOT NULL -- Local time, as HH:MM.
);

CREATE TABLE customers ( -- A cafe, shop or canteen that buys from the bakery.
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  email TEXT UNIQUE,
  city TEXT NOT NULL,
  route_id INTEGER REFERENCES routes (id), -- Empty if the customer collects.
  is_active BOOLEAN NOT NULL DEFAULT TRUE
);

CREATE TABLE products (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  category TEXT NOT NULL CHECK (category IN ('bread', 'pastry', 'cake')),
  price_cents INTEGER NOT NULL CHECK (price_cents > 0), -- For one piece, before tax.
  description TEXT
);

CREATE TABLE allergens (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE
);

CREATE TABLE product_allergens (
  product_id INTEGER NOT NULL REFERENCES products (id) ON DELETE CASCADE,
  allergen_id INTEGER NOT NULL REFERENCES allergens (id),
  PRIMARY KEY (product_id, allergen_id)
);

CREATE TABLE orders ( -- What a customer wants on one day.
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  deliver_on DATE NOT NULL,
  status TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'baked', 'delivered', 'cancelled')),
  note TEXT
);
CREATE INDEX orders_by_customer ON orders (customer_id, deliver_on);

CREATE TABLE order_lines (
  order_id INTEGER NOT NULL REFERENCES orders (id) ON DELETE CASCADE,
  product_id INTEGER NOT NULL REFERENCES products (id),
  quantity INTEGER NOT NULL CHECK (quantity > 0),
  price_cents INTEGER NOT NULL, -- For one piece, as agreed for this order.
  total_cents INTEGER GENERATED ALWAYS AS (quantity * price_cents),
  PRIMARY KEY (order_id, product_id)
);

CREATE VIEW baking_plan AS
SELECT orders.deliver_on, products.name AS product, SUM(order_lines.quantity) AS pieces
FROM orders
JOIN order_lines ON order_lines.order_id = orders.id
JOIN products ON products.id = order_lines.product_id
WHERE orders.status = 'open'
GROUP BY orders.deliver_on, products.name;

INSERT INTO routes VALUES (1, 'Harbour', '05:30'), (2, 'Hills', '06:15');

INSERT INTO customers VALUES
  (1, 'Café Lumière', 'lumiere@example.com', 'Eastport', 1, TRUE),
  (2, 'Dockside Canteen', 'dockside@example.com', 'Eastport', 1, TRUE),
  (3, 'Summit Deli', 'summit@example.com', 'Highfield', 2, TRUE),
  (4, 'Corner Grocer', NULL, 'Highfield', NULL, TRUE),
  (5, 'Old Mill Tearoom', 'oldmill@example.com', 'Millbrook', 2, FALSE);

INSERT INTO products VALUES
  (1, 'Sourdough loaf', 'bread', 420, 'Wheat and rye, proved overnight.'),
  (2, 'Baguette', 'bread', 160, NULL),
  (3, 'Croissant', 'pastry', 110, 'Made with butter.'),
  (4, 'Almond twist', 'pastry', 150, NULL),
  (5, 'Carrot cake', 'cake', 1900, 'Twelve slices, with walnuts.'),
  (6, 'Buckwheat loaf', 'bread', 480, 'Baked apart from all wheat.');

INSERT INTO allergens VALUES (1, 'gluten'), (2, 'milk'), (3, 'egg'), (4, 'nuts');

INSERT INTO product_allergens VALUES
  (1, 1), (2, 1), (3, 1), (3, 2), (3, 3), (4, 1), (4, 2), (4, 4), (5, 1), (5, 3), (5, 4);

INSERT INTO orders VALUES
  (1, 1, '2026-02-26', 'delivered', NULL),
  (2, 2, '2026-02-27', 'delivered', 'Use the side door.'),
  (3, 5, '2026-02-27', 'cancelled', 'Closed for the season.'),
  (4, 1, '2026-03-02', 'baked', NULL),
  (5, 3, '2026-03-03', 'open', NULL),
  (6, 4, '2026-03-03', 'open', 'Collects at seven.');

INSERT INTO order_lines (order_id, product_id, quantity, price_cents) VALUES
  (1, 3, 40, 110), (1, 4, 20, 150), (2, 1, 12, 400), (2, 2, 60, 150), (3, 5, 2, 1900),
  (4, 3, 48, 110), (4, 5, 1, 1900), (5, 1, 8, 420), (5, 6, 4, 480), (6, 1, 10, 420), (6, 2, 25, 160);
