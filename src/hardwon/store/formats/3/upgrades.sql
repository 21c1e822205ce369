-- What an earlier release stored is cleaned once, and searched for secrets that it missed.
INSERT INTO marks SELECT 'may hold private text', 'true' WHERE EXISTS (SELECT 1 FROM calls);
INSERT INTO marks SELECT 'may hold secrets', 'true' WHERE EXISTS (SELECT 1 FROM marks WHERE name = 'began');
