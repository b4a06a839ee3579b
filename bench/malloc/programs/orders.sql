-- Fills, indexes and joins a table in memory.
CREATE TABLE orders AS
WITH RECURSIVE counter(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM counter WHERE id < 400000)
SELECT id, 'customer ' || (id * 7919 % 20011) AS customer, id * 31 % 997 AS amount FROM counter;
CREATE INDEX by_customer ON orders(customer);
SELECT count(*), sum(length(amounts))
FROM (SELECT group_concat(amount) AS amounts FROM orders GROUP BY customer);
SELECT count(*) FROM orders a JOIN orders b USING (customer)
WHERE a.id % 20 = 0 AND upper(a.customer || a.amount) < upper(b.customer || b.amount);
