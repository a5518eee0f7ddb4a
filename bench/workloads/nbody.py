from math import floor, sqrt


class Body:
    def __init__(self, i):
        self.x, self.y, self.z = 1.0 * i, 0.5 * (i % 3), 0.25 * (i % 2)
        self.vx, self.vy, self.vz = 0.0, 0.25 * i, 0.125 * (i % 3)
        self.mass = 1.0 + i


def advance(bodies):
    for body in bodies:
        vx, vy, vz = body.vx, body.vy, body.vz
        for other in bodies:
            dx, dy, dz = other.x - body.x, other.y - body.y, other.z - body.z
            softened = dx * dx + dy * dy + dz * dz + 0.01
            pull = 0.001 * other.mass / (softened * sqrt(softened))
            vx += dx * pull
            vy += dy * pull
            vz += dz * pull
        body.vx, body.vy, body.vz = vx, vy, vz
    for body in bodies:
        body.x += body.vx * 0.001
        body.y += body.vy * 0.001
        body.z += body.vz * 0.001


def setup(size):
    return size


def run(steps):
    bodies = [Body(i) for i in range(6)]
    for _ in range(steps):
        advance(bodies)
    energy = 0.0
    for body in bodies:
        energy += body.mass * (body.vx * body.vx + body.vy * body.vy + body.vz * body.vz)
    return floor(energy * 1e6)
