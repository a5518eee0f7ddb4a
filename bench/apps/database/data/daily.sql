-- Closing the day's books
BEGIN;
UPDATE trips SET fare = ROUND(1 + minutes * CASE WHEN minutes > 30 THEN 0.125 ELSE 0.0625 END, 2)
    WHERE day = ':today' AND rider NOT IN (SELECT id FROM riders WHERE plan = 'annual');
DELETE FROM trips WHERE day <= ADD_DAYS(':today', -3);
COMMIT;
SELECT plan, COUNT(*) AS trips, COUNT(DISTINCT rider) AS riders, SUM(fare) AS takings, MEDIAN(minutes)
    FROM journeys GROUP BY plan HAVING COUNT(*) > 1 ORDER BY takings DESC, plan;
