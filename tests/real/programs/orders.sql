-- Tables, indexes, a join, window functions, full-text search and a rolled-back transaction.
PRAGMA threads = 2;
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, amount INTEGER, note TEXT);
INSERT INTO orders
    SELECT value, 'c' || (value * 7919 % 1000), value * 104729 % 9973,
           printf('w%x w%x %.*c', value % 311, value % 1013, value % 200, 'x')
    FROM generate_series(1, 50000);
CREATE INDEX by_customer ON orders (customer, amount);
CREATE VIRTUAL TABLE notes USING fts5(note);
INSERT INTO notes SELECT note FROM orders WHERE id % 4 = 0;

BEGIN;
DELETE FROM orders WHERE amount % 3 = 0;
SELECT count(*), sum(amount) FROM orders;
ROLLBACK;

SELECT customer, sum(amount), rank() OVER (ORDER BY sum(amount)) FROM orders GROUP BY customer;
SELECT count(*) FROM orders a JOIN orders b ON a.customer = b.customer AND a.amount = b.amount + 1;
SELECT count(*) FROM notes WHERE notes MATCH 'w1* AND w2*';
PRAGMA integrity_check;
