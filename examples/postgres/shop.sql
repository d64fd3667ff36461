-- The role is what confines a query: it can read, and nothing else.
CREATE TABLE item (id integer PRIMARY KEY, name text, price numeric);
INSERT INTO item VALUES (1, 'pen', 3), (2, 'pad', 5.5), (3, 'ink', 12);
CREATE ROLE reader LOGIN;
GRANT SELECT ON item TO reader;
ALTER ROLE reader SET statement_timeout = '5s';
