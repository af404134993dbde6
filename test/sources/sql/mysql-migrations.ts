/** Flyway-style migrations that use MySQL-specific DDL. */
export const MYSQL_MIGRATIONS = {
  "V1__start.sql": `
# Lights along a coast.
CREATE TABLE IF NOT EXISTS \`light\` (
  id SERIAL,
  serial_no BIGINT(20) UNSIGNED ZEROFILL DEFAULT NULL,
  lit BIT NOT NULL DEFAULT b'1',
  flags BIT(4),
  level FLOAT DEFAULT -1.5,
  colours SET('red', 'green', 'blue'),
  kind ENUM('fixed', 'it''s odd') CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT "fixed" COMMENT 'What; it\\'s like',
  spot POINT,
  built YEAR,
  spare NATIONAL CHARACTER VARYING(9) BINARY,
  changed TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
  UNIQUE INDEX by_spare (spare(4) ASC) USING BTREE
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COMMENT = 'A light';
CREATE TABLE keepers (
  id INT NOT NULL, Name TEXT, light_id BIGINT UNSIGNED, other_id BIGINT UNSIGNED, notes JSON,
  FULLTEXT KEY words (name), FOREIGN KEY (light_id) REFERENCES light (id) ON UPDATE CASCADE ON DELETE SET NULL,
  FOREIGN KEY (other_id) REFERENCES light (id)
);
CREATE TABLE readings (day DATE NOT NULL, lux DECIMAL(6, 2) DEFAULT 0, PRIMARY KEY (day))
  PARTITION BY RANGE (YEAR(day)) (PARTITION early VALUES LESS THAN (2020), PARTITION late VALUES LESS THAN MAXVALUE);
DELIMITER $$
CREATE TRIGGER dim BEFORE INSERT ON readings FOR EACH ROW BEGIN IF NEW.lux < 0 THEN SET NEW.lux = 0; END IF; END$$
DELIMITER ;
`,
  "V1_1__reshape.sql": `
RENAME TABLE light TO beacons;
ALTER TABLE beacons CHANGE COLUMN lit is_lit BIT(1) NOT NULL DEFAULT 0 AFTER flags, DROP INDEX by_spare,
  ADD COLUMN IF NOT EXISTS half FLOAT AS (level / 2) PERSISTENT, ALTER level SET DEFAULT 2, COMMENT 'A beacon';
ALTER TABLE keepers MODIFY id INT NOT NULL AUTO_INCREMENT PRIMARY KEY, DROP FOREIGN KEY keepers_ibfk_2,
  ADD (shift VARCHAR(5), CONSTRAINT known CHECK (shift IN ('day', 'night')));
ALTER TABLE keepers RENAME COLUMN light_id TO beacon_id;
`,
  "V10__views.sql": `
CREATE TABLE old_readings LIKE readings;
CREATE UNIQUE INDEX one_each ON keepers (beacon_id);
CREATE OR REPLACE ALGORITHM = MERGE SQL SECURITY INVOKER VIEW rota (who, beacon) AS SELECT k.name, b.id FROM keepers k LEFT JOIN beacons AS b ON b.id = k.beacon_id;
CREATE VIEW monthly AS
  WITH lit AS (SELECT r.* FROM readings r WHERE lux > 0)
  SELECT DATE_FORMAT(day, '%Y-%m') month_name, COUNT(*) days, ROUND(AVG(lux), 1) AS mean, MAX(day) AS latest,
    CASE WHEN SUM(lux) > 9 THEN 'bright' ELSE 'dim' END AS look, (SELECT COUNT(*) FROM keepers) * 2 AS hands
  FROM lit GROUP BY 1;
`,
};
