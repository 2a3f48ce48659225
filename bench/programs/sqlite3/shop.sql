-- A shop: load, look up, change, report.
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT NOT NULL, region INTEGER, balance REAL DEFAULT 0);
CREATE TABLE product (sku TEXT PRIMARY KEY, title TEXT, price REAL, stock INTEGER CHECK (stock > -1000)) WITHOUT ROWID;
CREATE TABLE purchase (id INTEGER PRIMARY KEY, customer INTEGER, sku TEXT, count INTEGER, day INTEGER, note TEXT);
CREATE INDEX purchase_by_customer ON purchase (customer, day);

BEGIN;
INSERT INTO customer (id, name, region) VALUES (?1, ?3, ?2 % 40);
INSERT INTO product VALUES ('sku-' || ?1, ?3, ?2 % 9000 / 100.0, ?2 % 300);
INSERT INTO purchase (customer, sku, count, day, note)
VALUES (?2, 'sku-' || ?1, 1 + ?2 % 5, ?1 % 365, ?3), (?1, 'sku-' || ?2, 1, ?2 % 365, NULL), (?2 / 2 + 1, 'sku-' || ?2, 2, ?1 % 90, ?3);
COMMIT;
CREATE INDEX customer_by_name ON customer (name);
CREATE INDEX purchase_by_sku ON purchase (sku);
ANALYZE;

SELECT name, region FROM customer WHERE id = ?2;
SELECT id, name FROM customer WHERE name >= ?3 ORDER BY name LIMIT 5;
SELECT title, count * price FROM purchase JOIN product USING (sku) WHERE customer = ?2 ORDER BY day DESC;

CREATE TRIGGER take_stock AFTER INSERT ON purchase BEGIN
    UPDATE product SET stock = stock - new.count WHERE sku = new.sku;
END;
INSERT INTO purchase (customer, sku, count, day, note) VALUES (?1, 'sku-' || ?2, 1, 365, ?3);
BEGIN;
UPDATE customer SET balance = balance + ?1 / 8.0, name = ?3 WHERE id = ?2;
DELETE FROM purchase WHERE id = ?2 * 2;
COMMIT;

SELECT region, count(*), sum(count * price), max(day)
FROM purchase JOIN customer ON customer.id = customer JOIN product USING (sku) GROUP BY region ORDER BY 3 DESC;
SELECT day / 30, count(DISTINCT customer), avg(length(note)) FROM purchase GROUP BY 1;
SELECT count(*) FROM purchase WHERE note LIKE '%co%ra%' OR note GLOB 'an*';
SELECT upper(substr(name, 1, 8)), replace(name, ' ', '_') FROM customer
WHERE NOT EXISTS (SELECT 1 FROM purchase WHERE customer = customer.id AND day < 100) ORDER BY 2, id;
SELECT id, rank() OVER (PARTITION BY region ORDER BY balance DESC) FROM customer;
SELECT sku FROM product WHERE stock < 50 UNION SELECT sku FROM purchase WHERE count > 3;
UPDATE product SET price = round(price * 1.1, 2) WHERE sku IN (SELECT sku FROM purchase WHERE day BETWEEN 10 AND 60);
DELETE FROM purchase WHERE day % 3 = 0;
PRAGMA integrity_check;
