#include <math.h>

enum { COUNT = 6 };

typedef struct { double x, y, z, vx, vy, vz, mass; } Body;

static void advance(Body *bodies) {
    for (Body *body = bodies; body < bodies + COUNT; body++) {
        double vx = body->vx, vy = body->vy, vz = body->vz;
        for (const Body *other = bodies; other < bodies + COUNT; other++) {
            double dx = other->x - body->x, dy = other->y - body->y, dz = other->z - body->z;
            double softened = dx * dx + dy * dy + dz * dz + 0.01;
            double pull = 0.001 * other->mass / (softened * sqrt(softened));
            vx += dx * pull, vy += dy * pull, vz += dz * pull;
        }
        body->vx = vx, body->vy = vy, body->vz = vz;
    }
    for (Body *body = bodies; body < bodies + COUNT; body++)
        body->x += body->vx * 0.001, body->y += body->vy * 0.001, body->z += body->vz * 0.001;
}

long run(long steps) {
    Body bodies[COUNT];
    for (int i = 0; i < COUNT; i++)
        bodies[i] = (Body){i, 0.5 * (i % 3), 0.25 * (i % 2), 0, 0.25 * i, 0.125 * (i % 3), 1 + i};
    for (long step = 0; step < steps; step++) advance(bodies);
    double energy = 0;
    for (const Body *b = bodies; b < bodies + COUNT; b++)
        energy += b->mass * (b->vx * b->vx + b->vy * b->vy + b->vz * b->vz);
    return floor(energy * 1e6);
}
