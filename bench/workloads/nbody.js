"use strict";

function advance(bodies) {
  for (const body of bodies) {
    let { vx, vy, vz } = body;
    for (const other of bodies) {
      const dx = other.x - body.x, dy = other.y - body.y, dz = other.z - body.z;
      const softened = dx * dx + dy * dy + dz * dz + 0.01;
      const pull = (0.001 * other.mass) / (softened * Math.sqrt(softened));
      vx += dx * pull;
      vy += dy * pull;
      vz += dz * pull;
    }
    body.vx = vx;
    body.vy = vy;
    body.vz = vz;
  }
  for (const body of bodies) {
    body.x += body.vx * 0.001;
    body.y += body.vy * 0.001;
    body.z += body.vz * 0.001;
  }
}

const setup = (size) => size;

function run(steps) {
  const bodies = Array.from({ length: 6 }, (_, i) => (
    { x: i, y: 0.5 * (i % 3), z: 0.25 * (i % 2), vx: 0, vy: 0.25 * i, vz: 0.125 * (i % 3), mass: 1 + i }
  ));
  for (let step = 0; step < steps; step++) advance(bodies);
  return Math.floor(bodies.reduce((sum, b) => sum + b.mass * (b.vx * b.vx + b.vy * b.vy + b.vz * b.vz), 0) * 1e6);
}

module.exports = { setup, run };
