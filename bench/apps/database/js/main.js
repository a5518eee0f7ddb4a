// An SQL database in memory, and a bicycle hire scheme that keeps its books in one.
const fs = require("node:fs");
const path = require("node:path");
const { Session } = require("./session.js");
const { addDays, quote } = require("./values.js");

const RIDERS = 10, STATIONS = 6, TRIPS_A_DAY = 8;

class Dice {
  constructor(seed) { this.state = seed; }
  roll(sides) {
    this.state = (this.state * 16807) % 2147483647;
    return this.state % sides;
  }
  between(low, high) { return low + this.roll(high - low + 1); }
  choose(options) { return options[this.roll(options.length)]; }
}

const digest = (sum, text) => Buffer.from(text).reduce((total, byte) => (total * 131 + byte) % 998244353, sum);
const dateOf = (day) => addDays("2024-03-01", day);
const tuples = (count, make) => Array.from({ length: count }, (_, index) => `(${make(index).map(quote).join(", ")})`).join(", ");
const readScript = (name) => fs.readFileSync(path.join(__dirname, "..", "data", name), "utf8");

function makeRider(dice, id) {
  const given = dice.choose(["Ada", "Bram", "Carys", "Dara", "Emil", "Farah", "Gus"]);
  const family = dice.choose(["Novak", "O'Neill", "Petit", "Quist", "Rossi"]);
  return [id, `${given} ${family}`, dice.choose(["casual", "casual", "annual", "student"]), dateOf(-dice.between(10, 900))];
}

function makeTrip(dice, day, index) {
  const rider = dice.between(1, RIDERS), origin = dice.between(1, STATIONS);
  const goal = dice.roll(15) === 0 ? null : dice.between(1, STATIONS);
  return [day * TRIPS_A_DAY + index + 1, dateOf(day), rider, origin, goal, dice.between(3, 60)];
}

const enrolRiders = (dice) =>
  `INSERT INTO riders (id, name, plan, joined) VALUES ${tuples(RIDERS, (index) => makeRider(dice, index + 1))};\n`;

const recordTrips = (dice, day) =>
  `INSERT INTO trips (id, day, rider, origin, goal, minutes) VALUES ${tuples(TRIPS_A_DAY, (i) => makeTrip(dice, day, i))};\n`;

const fillIn = (dice, day, script) => script
  .replaceAll(":today", dateOf(day))
  .replaceAll(":rider", dice.between(1, RIDERS))
  .replaceAll(":station", dice.between(1, STATIONS));

function main(n) {
  const dice = new Dice(1974), session = new Session();
  const daily = readScript("daily.sql"), reports = readScript("reports.sql");
  let output = session.runScript(readScript("schema.sql") + enrolRiders(dice));
  let checksum = output.reduce(digest, 0), lines = output.length;
  for (let day = 0; day < n; day++) {
    output = session.runScript(fillIn(dice, day, recordTrips(dice, day) + daily + reports));
    checksum = output.reduce(digest, checksum);
    lines += output.length;
  }
  console.log(output.join("\n"));
  console.log(`${session.statementsRun} statements, ${lines} lines, checksum ${checksum}`);
}

main(Number(process.argv[2]));
