-- Operations
SELECT s.name, COALESCE(s.district, '?') AS district, COUNT(t.id) AS arrivals, AVG(t.minutes)
    FROM stations s LEFT JOIN trips t ON t.goal = s.id AND t.day = ':today'
    GROUP BY s.name, s.district ORDER BY arrivals DESC, s.name LIMIT 4;
EXPLAIN SELECT DISTINCT UPPER(r.name) FROM riders r, trips t
    WHERE t.rider = r.id AND t.day >= ADD_DAYS(':today', -1) AND NOT t.minutes < 2 * 10 ORDER BY r.name;
SELECT id, rider, minutes, RANK() OVER (ORDER BY minutes DESC) AS place,
    SUM(minutes) OVER (PARTITION BY rider ORDER BY id) AS so_far FROM trips WHERE day = ':today' LIMIT 5 OFFSET 1;
SELECT origin FROM trips WHERE day = ':today' EXCEPT SELECT goal FROM trips WHERE minutes > 40;
INSERT INTO trips (id, day, rider, origin, minutes) VALUES (0, ':today', :rider, 9, 12);
SELECT nmae FROM riders;

-- Marketing
SET FORMAT csv;
WITH usage AS (SELECT rider, SUM(minutes) AS total FROM trips GROUP BY rider)
    SELECT r.name || ', ' || r.plan AS who, u.total, DAYS_BETWEEN(r.joined, ':today') / 7 AS weeks
    FROM usage u JOIN riders r ON r.id = u.rider WHERE u.total > (SELECT AVG(total) FROM usage) ORDER BY u.total;
SELECT YEAR(joined) AS year, GROUP_CONCAT(SUBSTR(name, 1, 3)) AS names, MAX(LENGTH(name)) FROM riders
    WHERE name LIKE '%a_%' OR plan IN ('annual', 'student') GROUP BY YEAR(joined) ORDER BY year;
SET FORMAT json;
SELECT * FROM stations WHERE id = :station OR district IS NULL;
SET FORMAT grid;
SELECT name FROM stations WHERE docks > 20 UNION SELECT station FROM journeys WHERE minutes >= 55;
SELECT plan, name FROM riders GROUP BY plan;

-- Finance, trying out a refund
BEGIN;
CREATE TABLE refunds (rider INT PRIMARY KEY, amount REAL, paid BOOL DEFAULT FALSE);
INSERT INTO refunds (rider, amount) SELECT rider, LEAST(SUM(fare) / 2, 4) FROM trips WHERE fare > 0 GROUP BY rider;
UPDATE riders SET credit = credit + 1.5 WHERE id IN (SELECT rider FROM refunds WHERE amount > 2 AND NOT paid);
SELECT LPAD(CAST(id AS TEXT), 4, '0') AS account, credit, credit - LAG(credit) OVER (ORDER BY id) AS step
    FROM riders WHERE id BETWEEN 2 AND 6;
DROP TABLE refunds;
DELETE FROM stations WHERE id = :station;
ROLLBACK;
SELECT d.day, WEEKDAY(d.day), d.takings FROM (SELECT day, SUM(fare) AS takings FROM trips GROUP BY day) d;
SELECT name + 1 FROM riders;
UPDATE stations SET docks = docks - 10;
SELECT FROM trips;
