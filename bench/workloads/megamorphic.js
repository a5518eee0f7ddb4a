"use strict";

class Add {
  constructor(n) { this.n = n; }
  apply(x) { return x + this.n; }
}

class Double {
  constructor(n) { this.n = n; }
  apply(x) { return x * 2 + this.n; }
}

class Triple {
  constructor(n) { this.n = n; }
  apply(x) { return x * 3 + this.n; }
}

class Scale {
  constructor(n) { this.n = n; }
  apply(x) { return x * this.n; }
}

class Square {
  constructor(n) { this.n = n; }
  apply(x) { return x * x + this.n; }
}

class Wrap {
  constructor(n) { this.n = n; }
  apply(x) { return x % (this.n + 1); }
}

class Mirror {
  constructor(n) { this.n = n; }
  apply(x) { return 1000 - x + this.n; }
}

class Raise {
  constructor(n) { this.n = n; }
  apply(x) { return Math.max(x, this.n); }
}

class Lower {
  constructor(n) { this.n = n; }
  apply(x) { return Math.min(x, this.n); }
}

class Blend {
  constructor(n) { this.n = n; }
  apply(x) { return x * this.n + x; }
}

class Offset {
  constructor(n) { this.n = n; }
  apply(x) { return x + this.n * this.n; }
}

class Shift {
  constructor(n) { this.n = n; }
  apply(x) { return x + this.n * 16; }
}

const KINDS = [Add, Double, Triple, Scale, Square, Wrap, Mirror, Raise, Lower, Blend, Offset, Shift];

const setup = (size) =>
  Array.from({ length: size * 1000 }, (_, i) => {
    const n = (i * i + 7 * i) % 1000003 | 0;
    return new KINDS[n % 12](n % 101);
  });

function run(operations) {
  let total = 0;
  for (let round = 0; round < operations.length / 1000; round++)
    for (let i = 0; i < operations.length; i++) total += operations[i].apply(round % 100);
  return total;
}

module.exports = { setup, run };
