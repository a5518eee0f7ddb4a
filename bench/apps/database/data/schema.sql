-- A bicycle hire scheme
CREATE TABLE stations (id INT PRIMARY KEY, name TEXT NOT NULL UNIQUE, district TEXT, docks INT CHECK (docks > 0));
CREATE TABLE riders (id INT PRIMARY KEY, name TEXT NOT NULL, plan TEXT DEFAULT 'casual', joined TEXT);
CREATE TABLE trips (
    id INT PRIMARY KEY, day TEXT NOT NULL, rider INT REFERENCES riders, origin INT REFERENCES stations,
    goal INT REFERENCES stations, minutes INT CHECK (minutes BETWEEN 1 AND 600), fare REAL DEFAULT 0);
CREATE INDEX ON trips (day);
COPY stations FROM '1,Old Market,centre,24
2,"Quay, North",harbour,12
3,"The ""Arches""",centre,16
4,Ferry Road,harbour,8
5,College Green,,20
6,Mill Lane,hills,6';
ALTER TABLE riders ADD credit REAL DEFAULT 5;
CREATE VIEW journeys AS
    SELECT t.id, t.day, t.minutes, t.fare, r.name AS rider, r.plan, s.name AS station, s.district
    FROM trips t JOIN riders r ON t.rider = r.id JOIN stations s ON s.id = t.origin;
DESCRIBE trips;
