// node driver.js WORKLOAD SIZE [WARM_SECONDS TIMED_SECONDS]. bench/runtimes.py describes the output.
"use strict";

const [file, size, warm, timed] = process.argv.slice(2);
const { setup, run } = require(require("path").resolve(file));
const input = setup(Number(size));

function repeat(phase, seconds, least) {
  for (let count = 0, spent = 0; count < least || spent < seconds; count++) {
    const start = performance.now();
    const result = run(input);
    const taken = (performance.now() - start) / 1000;
    console.log(`${phase} ${result} ${taken}`);
    spent += taken;
  }
}

if (warm === undefined) {
  console.log(String(run(input)));
} else {
  repeat("warm", Number(warm), 2);
  repeat("timed", Number(timed), 3);
}
