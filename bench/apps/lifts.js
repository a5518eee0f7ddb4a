// Simulates the lifts of an office block, second by second, and compares three ways of answering calls.
class Dice {
  constructor(seed) { this.state = seed; }
  roll(sides) {
    this.state = (this.state * 16807) % 2147483647;
    return this.state % sides;
  }
  between(low, high) { return low + this.roll(high - low + 1); }
}

const FLOORS = 12, STOREY_METRES = 3.5, TOP_SPEED = 2.5, ACCELERATION = 0.9, CAPACITY_KG = 630;
const LOBBY_SHARES = { morning: [80, 5], lunch: [40, 40], evening: [5, 80] };
const heightOf = (floor) => floor * STOREY_METRES;
const cheapest = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best));

function newcomer(traffic, dice, now) {
  const [starting, ending] = LOBBY_SHARES[traffic];
  const kind = dice.roll(100), office = dice.between(1, FLOORS - 1), kg = dice.between(50, 110);
  const person = (origin, goal) => ({ origin, goal, kg, arrived: now, boarded: null });
  if (kind < starting) return person(0, office);
  return person(office, kind < starting + ending ? 0 : (office + dice.between(1, FLOORS - 1)) % FLOORS);
}

class Car {
  heading = 1;
  phase = { kind: "idle" };
  riders = [];
  calls = [];
  joules = 0;
  constructor(floor) { this.height = heightOf(floor); }
  floor() { return Math.floor(this.height / STOREY_METRES + 0.5); }
  load() { return this.riders.reduce((total, person) => total + person.kg, 0); }
  distanceTo(floor) { return Math.abs(heightOf(floor) - this.height); }
  stops() {
    const goals = this.riders.map((person) => person.goal);
    return this.load() + 110 <= CAPACITY_KG ? [...goals, ...this.calls.map((person) => person.origin)] : goals;
  }
  nextStop() {
    const here = this.floor(), stops = this.stops();
    const ahead = stops.filter((stop) => (stop - here) * this.heading >= 0);
    return stops.length ? cheapest(ahead.length ? ahead : stops, (stop) => this.distanceTo(stop)) : null;
  }
  depart() {
    const target = this.nextStop();
    if (target === null) return;
    this.heading = Math.sign(target - this.floor()) || this.heading;
    this.phase = { kind: "moving", target, speed: 0 };
  }
  travel({ target, speed }) {
    const remaining = this.distanceTo(target);
    const nextSpeed = Math.min(speed + ACCELERATION, TOP_SPEED, Math.sqrt(2 * ACCELERATION * remaining));
    const metres = Math.min(nextSpeed, remaining);
    this.joules += this.effort(metres, nextSpeed - speed);
    if (metres >= remaining) {
      this.height = heightOf(target);
      this.phase = { kind: "loading", left: 3 };
    } else {
      this.height += metres * this.heading;
      this.phase = { kind: "moving", target, speed: nextSpeed };
    }
  }
  effort(metres, gain) {
    const imbalance = (this.load() - CAPACITY_KG * 0.45) * this.heading;
    const lifting = Math.max(imbalance, 0) * 9.81 * metres;
    return lifting + Math.max(gain, 0) * (900 + this.load()) * metres + 150 * metres;
  }
  exchange(now, log) {
    const here = this.floor(), waiting = this.calls;
    for (const { goal, arrived, boarded } of this.riders) {
      if (goal === here) log.push({ wait: boarded - arrived, ride: now - boarded });
    }
    this.riders = this.riders.filter((person) => person.goal !== here);
    this.calls = [];
    this.phase = { kind: "idle" };
    for (const person of waiting) {
      if (person.origin === here && this.load() + person.kg <= CAPACITY_KG) this.riders.push({ ...person, boarded: now });
      else this.calls.push(person);
    }
  }
  tick(now, log) {
    if (this.phase.kind === "idle") this.depart();
    else if (this.phase.kind === "moving") this.travel(this.phase);
    else if (this.phase.left === 0) this.exchange(now, log);
    else this.phase.left--;
  }
  isBusy() { return this.riders.length > 0 || this.calls.length > 0; }
}

const nearest = { name: "nearest", cost: (car, person) => car.distanceTo(person.origin) };

const zoned = (cars) => ({
  name: "zoned",
  cost(car, person) {
    const zone = ({ origin, goal }) => Math.floor((Math.max(origin, goal) * cars) / FLOORS), wanted = zone(person);
    const strangers = [...car.riders, ...car.calls].filter((other) => zone(other) !== wanted);
    return strangers.length * 20 + car.distanceTo(person.origin);
  },
});

const estimating = {
  name: "estimating",
  cost(car, person) {
    const behind = (person.origin - car.floor()) * car.heading < 0;
    const detour = car.isBusy() && (behind || Math.sign(person.goal - person.origin) !== car.heading) ? 14 : 0;
    return car.distanceTo(person.origin) / TOP_SPEED + new Set(car.stops()).size * 7 + detour;
  },
};

const assign = (dispatcher, cars, person) => cheapest(cars, (car) => dispatcher.cost(car, person)).calls.push(person);

function simulate(dispatcher, traffic, seed) {
  const dice = new Dice(seed), trips = [], cars = [0, 0, 6].map((floor) => new Car(floor));
  let now = 0;
  for (; now < 300 || cars.some((car) => car.isBusy()); now++) {
    if (now < 300 && dice.roll(5) === 0) assign(dispatcher, cars, newcomer(traffic, dice, now));
    for (const car of cars) car.tick(now, trips);
  }
  return { trips, seconds: now, joules: cars.reduce((total, car) => total + car.joules, 0) };
}

function tenths(number) {
  const scaled = Math.floor(number * 10 + 0.5);
  return `${Math.floor(scaled / 10)}.${scaled % 10}`;
}

class Summary {
  count = 0;
  sum = 0;
  squares = 0;
  worst = 0;
  add(value) {
    this.count++;
    this.sum += value;
    this.squares += value * value;
    this.worst = Math.max(this.worst, value);
  }
  toString() {
    const mean = this.sum / this.count;
    return `${tenths(mean)} sd ${tenths(Math.sqrt(this.squares / this.count - mean * mean))} max ${this.worst}`;
  }
}

class Score {
  waits = new Summary();
  rides = new Summary();
  histogram = Array(6).fill(0);
  seconds = 0;
  joules = 0;
  add(outcome) {
    for (const { wait, ride } of outcome.trips) {
      this.waits.add(wait);
      this.rides.add(ride);
      this.histogram[Math.min(Math.floor(wait / 15), 5)]++;
    }
    this.seconds += outcome.seconds;
    this.joules += outcome.joules;
  }
  report(name) {
    const bars = this.histogram.map((count) => "#".repeat(Math.floor((count * 40) / this.waits.count)));
    console.log(`${name}: ${this.waits.count} trips in ${this.seconds} s, ${tenths(this.joules / 3600)} Wh`);
    console.log(`  wait ${this.waits}, ride ${this.rides}`);
    console.log(`  [${bars.join("|")}]`);
  }
}

function main(n) {
  const patterns = Object.keys(LOBBY_SHARES);
  for (const dispatcher of [nearest, zoned(3), estimating]) {
    const score = new Score();
    for (let day = 0; day < n; day++) score.add(simulate(dispatcher, patterns[day % 3], 1009 + day * 7919));
    score.report(dispatcher.name);
  }
}

main(Number(process.argv[2]));
