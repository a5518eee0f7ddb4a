"use strict";

class Square {
  constructor(side) { this.side = side; }
  area(margin) { return (this.side + margin) * (this.side + margin); }
}

class Rectangle {
  constructor(width, height) { this.width = width; this.height = height; }
  area(margin) { return (this.width + margin) * (this.height + margin); }
}

class Frame {
  constructor(outer, inner) { this.outer = outer; this.inner = inner; }
  area(margin) { return (this.outer + margin) * this.outer - this.inner * this.inner; }
}

const setup = (size) =>
  Array.from({ length: size * 1000 }, (_, i) => {
    const n = (i * i + 7 * i) % 1000003 | 0;
    if (n % 3 === 0) return new Square(n % 10);
    return n % 3 === 1 ? new Rectangle(n % 10, n % 7) : new Frame(7 + (n % 10), n % 7);
  });

function run(shapes) {
  let total = 0;
  for (let round = 0; round < shapes.length / 1000; round++)
    for (let i = 0; i < shapes.length; i++) total += shapes[i].area(round % 4);
  return total;
}

module.exports = { setup, run };
