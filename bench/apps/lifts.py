"""Simulates the lifts of an office block, second by second, and compares three ways of answering calls."""

import math
import sys
from collections import Counter, namedtuple


class Dice:
    def __init__(self, seed):
        self.state = seed

    def roll(self, sides):
        self.state = self.state * 16807 % 2147483647
        return self.state % sides

    def between(self, low, high):
        return low + self.roll(high - low + 1)


FLOORS = 12
STOREY_METRES = 3.5
TOP_SPEED = 2.5
ACCELERATION = 0.9
CAPACITY_KG = 630
LOBBY_SHARES = {"morning": (80, 5), "lunch": (40, 40), "evening": (5, 80)}

Trip = namedtuple("Trip", "wait ride")
Outcome = namedtuple("Outcome", "trips seconds joules")


def height_of(floor):
    return floor * STOREY_METRES


def sign(number):
    return (number > 0) - (number < 0)


class Person:
    def __init__(self, origin, goal, kg, arrived):
        self.origin = origin
        self.goal = goal
        self.kg = kg
        self.arrived = arrived
        self.boarded = None

    def heading(self):
        return sign(self.goal - self.origin)


def newcomer(traffic, dice, now):
    starting, ending = LOBBY_SHARES[traffic]
    kind, office, kg = dice.roll(100), dice.between(1, FLOORS - 1), dice.between(50, 110)
    if kind < starting:
        return Person(0, office, kg, now)
    if kind < starting + ending:
        return Person(office, 0, kg, now)
    return Person(office, (office + dice.between(1, FLOORS - 1)) % FLOORS, kg, now)


class Car:
    def __init__(self, floor):
        self.height = height_of(floor)
        self.heading = 1
        self.phase = ("idle",)
        self.riders = []
        self.calls = []
        self.joules = 0.0

    def floor(self):
        return math.floor(self.height / STOREY_METRES + 0.5)

    def load(self):
        return sum(person.kg for person in self.riders)

    def distance_to(self, floor):
        return abs(height_of(floor) - self.height)

    def stops(self):
        has_room = self.load() + 110 <= CAPACITY_KG
        return [person.goal for person in self.riders] + [person.origin for person in self.calls if has_room]

    def next_stop(self):
        here, stops = self.floor(), self.stops()
        ahead = [stop for stop in stops if (stop - here) * self.heading >= 0]
        return min(ahead or stops, key=self.distance_to, default=None)

    def depart(self):
        stop = self.next_stop()
        if stop is not None:
            self.heading = sign(stop - self.floor()) or self.heading
            self.phase = "moving", stop, 0.0

    def travel(self, target, speed):
        remaining = self.distance_to(target)
        next_speed = min(speed + ACCELERATION, TOP_SPEED, math.sqrt(2 * ACCELERATION * remaining))
        metres = min(next_speed, remaining)
        self.joules += self.effort(metres, next_speed - speed)
        if metres >= remaining:
            self.height = height_of(target)
            self.phase = "loading", 3
        else:
            self.height += metres * self.heading
            self.phase = "moving", target, next_speed

    def effort(self, metres, gain):
        imbalance = (self.load() - CAPACITY_KG * 0.45) * self.heading
        lifting = max(imbalance, 0) * 9.81 * metres
        return lifting + max(gain, 0) * (900 + self.load()) * metres + 150 * metres

    def exchange(self, now, log):
        here = self.floor()
        log.extend(Trip(p.boarded - p.arrived, now - p.boarded) for p in self.riders if p.goal == here)
        self.riders = [person for person in self.riders if person.goal != here]
        waiting, self.calls, self.phase = self.calls, [], ("idle",)
        for person in waiting:
            if person.origin == here and self.load() + person.kg <= CAPACITY_KG:
                person.boarded = now
                self.riders.append(person)
            else:
                self.calls.append(person)

    def tick(self, now, log):
        match self.phase:
            case ("idle",):
                self.depart()
            case "moving", target, speed:
                self.travel(target, speed)
            case "loading", 0:
                self.exchange(now, log)
            case "loading", left:
                self.phase = "loading", left - 1

    def is_busy(self):
        return bool(self.riders or self.calls)


class Nearest:
    name = "nearest"

    def cost(self, car, person):
        return car.distance_to(person.origin)


class Zoned:
    name = "zoned"

    def __init__(self, cars):
        self.cars = cars

    def zone(self, person):
        return max(person.origin, person.goal) * self.cars // FLOORS

    def cost(self, car, person):
        wanted = self.zone(person)
        strangers = sum(self.zone(other) != wanted for other in car.riders + car.calls)
        return strangers * 20 + car.distance_to(person.origin)


class Estimating:
    name = "estimating"

    def cost(self, car, person):
        behind = (person.origin - car.floor()) * car.heading < 0
        detour = 14 if car.is_busy() and (behind or person.heading() != car.heading) else 0
        return car.distance_to(person.origin) / TOP_SPEED + len(set(car.stops())) * 7 + detour


def assign(dispatcher, cars, person):
    min(cars, key=lambda car: dispatcher.cost(car, person)).calls.append(person)


def simulate(dispatcher, traffic, seed):
    dice, log, now = Dice(seed), [], 0
    cars = [Car(floor) for floor in (0, 0, 6)]
    while now < 300 or any(car.is_busy() for car in cars):
        if now < 300 and dice.roll(5) == 0:
            assign(dispatcher, cars, newcomer(traffic, dice, now))
        for car in cars:
            car.tick(now, log)
        now += 1
    return Outcome(log, now, sum(car.joules for car in cars))


def tenths(number):
    scaled = math.floor(number * 10 + 0.5)
    return f"{scaled // 10}.{scaled % 10}"


class Summary:
    def __init__(self):
        self.count = self.sum = self.squares = self.worst = 0

    def add(self, value):
        self.count += 1
        self.sum += value
        self.squares += value * value
        self.worst = max(self.worst, value)

    def __str__(self):
        mean = self.sum / self.count
        return f"{tenths(mean)} sd {tenths(math.sqrt(self.squares / self.count - mean * mean))} max {self.worst}"


class Score:
    def __init__(self):
        self.waits, self.rides, self.histogram = Summary(), Summary(), Counter()
        self.seconds, self.joules = 0, 0.0

    def add(self, outcome):
        for trip in outcome.trips:
            self.waits.add(trip.wait)
            self.rides.add(trip.ride)
            self.histogram[min(trip.wait // 15, 5)] += 1
        self.seconds += outcome.seconds
        self.joules += outcome.joules

    def report(self, name):
        bars = ["#" * (self.histogram[bucket] * 40 // self.waits.count) for bucket in range(6)]
        print(f"{name}: {self.waits.count} trips in {self.seconds} s, {tenths(self.joules / 3600)} Wh")
        print(f"  wait {self.waits}, ride {self.rides}")
        print(f"  [{'|'.join(bars)}]")


def main(n):
    patterns = list(LOBBY_SHARES)
    for dispatcher in Nearest(), Zoned(3), Estimating():
        score = Score()
        for day in range(n):
            score.add(simulate(dispatcher, patterns[day % 3], 1009 + day * 7919))
        score.report(dispatcher.name)


if __name__ == "__main__":
    main(int(sys.argv[1]))
