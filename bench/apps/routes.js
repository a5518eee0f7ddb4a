// Surveys road networks: shortest routes, a spanning tree, one-way districts, critical roads, and busy junctions.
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
const sumOf = (items, measure) => items.reduce((total, item) => total + measure(item), 0);
const range = (size) => Array.from({ length: size }, (_, index) => index);

function merge(a, b) {
  if (!a || !b) return a ?? b;
  if (b.priority < a.priority) return merge(b, a);
  const merged = merge(a.right, b);
  const [left, right] = depth(a.left) >= depth(merged) ? [a.left, merged] : [merged, a.left];
  return { rank: depth(right) + 1, priority: a.priority, item: a.item, left, right };
}
const depth = (heap) => heap?.rank ?? 0;
const push = (heap, priority, item) => merge(heap, { rank: 1, priority, item, left: null, right: null });

const PACE = { motorway: 2, street: 3, track: 7 };

class Road {
  constructor(origin, target, length, surface) {
    this.origin = origin;
    this.target = target;
    this.length = length;
    this.surface = surface;
  }
  minutes() { return this.length * PACE[this.surface]; }
  reversed() { return new Road(this.target, this.origin, this.length, this.surface); }
}

class Network {
  constructor(size, roads) {
    this.size = size;
    this.roads = roads;
    this.towns = range(size);
    this.exits = this.towns.map(() => []);
    for (const road of roads) this.exits[road.origin].push(road);
  }
  neighbours(town) { return this.exits[town].map((road) => road.target); }
  reversed() { return new Network(this.size, this.roads.map((road) => road.reversed())); }
  undirected() { return new Network(this.size, [...this.roads, ...this.roads.map((road) => road.reversed())]); }
}

function randomNetwork(dice, width, height) {
  const size = width * height, roads = [];
  function connect(a, b) {
    if (dice.roll(10) === 0) return;
    const surface = dice.choose(["motorway", "street", "street", "track"]);
    const road = new Road(a, b, dice.between(3, 40), surface);
    const direction = dice.roll(4);
    if (direction !== 0) roads.push(road);
    if (direction !== 1) roads.push(road.reversed());
  }
  for (let town = 0; town < size; town++) {
    if (town % width < width - 1) connect(town, town + 1);
    if (town + width < size) connect(town, town + width);
  }
  return new Network(size, roads);
}

function shortestTimes(network, start) {
  const settled = new Map();
  for (let queue = push(null, 0, start); queue; ) {
    const { priority: time, item: town } = queue;
    queue = merge(queue.left, queue.right);
    if (settled.has(town)) continue;
    settled.set(town, time);
    for (const road of network.exits[town]) {
      if (!settled.has(road.target)) queue = push(queue, time + road.minutes(), road.target);
    }
  }
  return settled;
}

function traceRoute(incoming, times, town) {
  if (times.get(town) === 0) return [town];
  const last = incoming.exits[town].find((road) => times.get(road.target) === times.get(town) - road.minutes());
  return [...traceRoute(incoming, times, last.target), town];
}

const farthest = (times) =>
  [...times.keys()].sort((a, b) => a - b).reduce((best, town) => (times.get(town) > times.get(best) ? town : best));

function hopCounts(network, start) {
  const seen = new Set([start]), levels = [];
  for (let frontier = [start]; frontier.length; ) {
    levels.push(frontier.length);
    frontier = [...new Set(frontier.flatMap((town) => network.neighbours(town)))].filter((town) => !seen.has(town));
    for (const town of frontier) seen.add(town);
  }
  return levels;
}

class Partition {
  constructor(size) { this.parents = range(size); }
  root(item) {
    if (this.parents[item] !== item) this.parents[item] = this.root(this.parents[item]);
    return this.parents[item];
  }
  join(a, b) {
    const first = this.root(a), second = this.root(b);
    this.parents[first] = second;
    return first !== second;
  }
}

function spanningTree(network) {
  const groups = new Partition(network.size);
  return [...network.roads].sort((a, b) => a.length - b.length).filter((road) => groups.join(road.origin, road.target));
}

function explore(network, seen, found, town) {
  if (!seen.has(town)) {
    seen.add(town);
    for (const other of network.neighbours(town)) explore(network, seen, found, other);
    found.push(town);
  }
  return found;
}

function districts(network, incoming) {
  const visited = new Set(), assigned = new Set(), order = [];
  for (const town of network.towns) explore(network, visited, order, town);
  return order.reverse().map((town) => explore(incoming, assigned, [], town)).filter((group) => group.length);
}

function bridges(network) {
  const depths = new Map(), found = [];
  function visit(town, parent, level) {
    depths.set(town, level);
    let lowest = level;
    for (const other of network.neighbours(town)) {
      if (other === parent) continue;
      let reach = depths.get(other);
      if (reach === undefined) {
        reach = visit(other, town, level + 1);
        if (reach > level) found.push([town, other]);
      }
      lowest = Math.min(lowest, reach);
    }
    return lowest;
  }
  for (const town of network.towns) if (!depths.has(town)) visit(town, -1, 0);
  return found;
}

function traffic(network, incoming, rounds) {
  const base = 0.15 / network.size;
  let shares = network.towns.map(() => 1 / network.size);
  const share = (source) => shares[source] / network.exits[source].length;
  for (let round = 0; round < rounds; round++) {
    shares = network.towns.map((town) => base + 0.85 * sumOf(incoming.neighbours(town), share));
  }
  return shares;
}

const busiest = (shares, count) =>
  shares.map((share, town) => [town, Math.floor(share * 100000)]).sort((a, b) => b[1] - a[1]).slice(0, count);

function channels(network) {
  const chosen = new Map();
  for (const town of [...network.towns].sort((a, b) => network.exits[b].length - network.exits[a].length)) {
    const taken = network.neighbours(town).map((other) => chosen.get(other));
    chosen.set(town, network.towns.find((channel) => !taken.includes(channel)));
  }
  return chosen;
}

function describeTrip(network, incoming, start) {
  const times = shortestTimes(network, start), goal = farthest(times);
  return `from ${start}: ${times.size} towns, ${times.get(goal)} min by ${traceRoute(incoming, times, goal).join(">")}`;
}

function survey(dice) {
  const network = randomNetwork(dice, dice.between(9, 12), dice.between(8, 10));
  const incoming = network.reversed(), bothWays = network.undirected(), tree = spanningTree(network);
  return [
    `${network.size} towns, ${network.roads.length} roads`,
    ...range(4).map(() => describeTrip(network, incoming, dice.roll(network.size))),
    `hops ${hopCounts(bothWays, dice.roll(network.size)).join(" ")}`,
    `tree ${sumOf(tree, (road) => road.length)} km, ${tree.filter((road) => road.surface === "track").length} tracks`,
    `districts ${districts(network, incoming).map((group) => group.length).sort((a, b) => b - a).join(" ")}`,
    `bridges ${bridges(bothWays).map((ends) => ends.join("-")).join(" ")}`,
    `busiest ${busiest(traffic(network, incoming, 8), 3).map((score) => score.join(":")).join(" ")}`,
    `channels ${new Set(channels(bothWays).values()).size}`,
  ];
}

function main(n) {
  const dice = new Dice(90210), count = 4 * n;
  let checksum = 0;
  for (let done = 1; done < count; done++) checksum = survey(dice).reduce(digest, checksum);
  console.log(survey(dice).join("\n"));
  console.log(`${count} networks, checksum ${checksum}`);
}

main(Number(process.argv[2]));
