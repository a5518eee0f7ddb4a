"""Surveys road networks: shortest routes, a spanning tree, one-way districts, critical roads, and busy junctions."""

import heapq
import math
import sys
from collections import namedtuple


class Dice:
    def __init__(self, seed):
        self.state = seed

    def roll(self, sides):
        self.state = self.state * 16807 % 2147483647
        return self.state % sides

    def between(self, low, high):
        return low + self.roll(high - low + 1)

    def choose(self, options):
        return options[self.roll(len(options))]


def digest(total, text):
    for byte in text.encode():
        total = (total * 131 + byte) % 998244353
    return total


PACE = {"motorway": 2, "street": 3, "track": 7}


class Road(namedtuple("Road", "origin target length surface")):
    def minutes(self):
        return self.length * PACE[self.surface]

    def reversed(self):
        return Road(self.target, self.origin, self.length, self.surface)


class Network:
    def __init__(self, size, roads):
        self.size = size
        self.roads = roads
        self.towns = range(size)
        self.exits = [[] for _ in self.towns]
        for road in roads:
            self.exits[road.origin].append(road)

    def neighbours(self, town):
        return [road.target for road in self.exits[town]]

    def reversed(self):
        return Network(self.size, [road.reversed() for road in self.roads])

    def undirected(self):
        return Network(self.size, self.roads + [road.reversed() for road in self.roads])


def random_network(dice, width, height):
    size, roads = width * height, []

    def connect(a, b):
        if dice.roll(10) > 0:
            surface = dice.choose(["motorway", "street", "street", "track"])
            road = Road(a, b, dice.between(3, 40), surface)
            direction = dice.roll(4)
            if direction != 0:
                roads.append(road)
            if direction != 1:
                roads.append(road.reversed())

    for town in range(size):
        if town % width < width - 1:
            connect(town, town + 1)
        if town + width < size:
            connect(town, town + width)
    return Network(size, roads)


def shortest_times(network, start):
    queue, settled = [(0, start)], {}
    while queue:
        time, town = heapq.heappop(queue)
        if town not in settled:
            settled[town] = time
            for road in network.exits[town]:
                if road.target not in settled:
                    heapq.heappush(queue, (time + road.minutes(), road.target))
    return settled


def trace_route(incoming, times, town):
    if times[town] == 0:
        return [town]
    road = next(road for road in incoming.exits[town] if times.get(road.target) == times[town] - road.minutes())
    return [*trace_route(incoming, times, road.target), town]


def farthest(times):
    return max(sorted(times), key=times.get)


def hop_counts(network, start):
    frontier, seen, levels = {start}, {start}, []
    while frontier:
        levels.append(len(frontier))
        frontier = {other for town in frontier for other in network.neighbours(town)} - seen
        seen |= frontier
    return levels


class Partition:
    def __init__(self, size):
        self.parents = list(range(size))

    def root(self, item):
        if self.parents[item] != item:
            self.parents[item] = self.root(self.parents[item])
        return self.parents[item]

    def join(self, a, b):
        first, second = self.root(a), self.root(b)
        self.parents[first] = second
        return first != second


def spanning_tree(network):
    groups = Partition(network.size)
    return [
        road for road in sorted(network.roads, key=lambda road: road.length) if groups.join(road.origin, road.target)
    ]


def explore(network, seen, found, town):
    if town not in seen:
        seen.add(town)
        for other in network.neighbours(town):
            explore(network, seen, found, other)
        found.append(town)
    return found


def districts(network, incoming):
    visited, assigned, order = set(), set(), []
    for town in network.towns:
        explore(network, visited, order, town)
    return [group for town in reversed(order) if (group := explore(incoming, assigned, [], town))]


def bridges(network):
    depths, found = {}, []

    def visit(town, parent, depth):
        lowest = depths[town] = depth
        for other in network.neighbours(town):
            if other == parent:
                continue
            reach = depths.get(other)
            if reach is None:
                reach = visit(other, town, depth + 1)
                if reach > depth:
                    found.append((town, other))
            lowest = min(lowest, reach)
        return lowest

    for town in network.towns:
        if town not in depths:
            visit(town, -1, 0)
    return found


def traffic(network, incoming, rounds):
    base = 0.15 / network.size
    shares = [1 / network.size] * network.size
    for _ in range(rounds):
        shares = [
            base + 0.85 * sum(shares[source] / len(network.exits[source]) for source in incoming.neighbours(town))
            for town in network.towns
        ]
    return shares


def busiest(shares, count):
    scores = [(town, math.floor(share * 100000)) for town, share in enumerate(shares)]
    return sorted(scores, key=lambda score: -score[1])[:count]


def channels(network):
    chosen = {}
    for town in sorted(network.towns, key=lambda town: -len(network.exits[town])):
        taken = [chosen.get(other) for other in network.neighbours(town)]
        chosen[town] = next(channel for channel in network.towns if channel not in taken)
    return chosen


def numbers(items, separator=" "):
    return separator.join(map(str, items))


def describe_trip(network, incoming, start):
    times = shortest_times(network, start)
    goal = farthest(times)
    return f"from {start}: {len(times)} towns, {times[goal]} min by {numbers(trace_route(incoming, times, goal), '>')}"


def survey(dice):
    network = random_network(dice, dice.between(9, 12), dice.between(8, 10))
    incoming, both_ways = network.reversed(), network.undirected()
    yield f"{network.size} towns, {len(network.roads)} roads"
    for _ in range(4):
        yield describe_trip(network, incoming, dice.roll(network.size))
    yield "hops " + numbers(hop_counts(both_ways, dice.roll(network.size)))
    tree = spanning_tree(network)
    yield f"tree {sum(road.length for road in tree)} km, {sum(road.surface == 'track' for road in tree)} tracks"
    yield "districts " + numbers(sorted(map(len, districts(network, incoming)), reverse=True))
    yield "bridges " + " ".join(numbers(ends, "-") for ends in bridges(both_ways))
    yield "busiest " + " ".join(numbers(score, ":") for score in busiest(traffic(network, incoming, 8), 3))
    yield f"channels {len(set(channels(both_ways).values()))}"


def main(n):
    dice, count, checksum = Dice(90210), 4 * n, 0
    for _ in range(1, count):
        for line in survey(dice):
            checksum = digest(checksum, line)
    print(*survey(dice), sep="\n")
    print(f"{count} networks, checksum {checksum}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
