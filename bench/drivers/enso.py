"""python enso.py [ENGINE OPTIONS] WORKLOAD SIZE WARM_SECONDS TIMED_SECONDS. bench/runtimes.py describes the output."""

import argparse
import gc
import json
import sys

from interp.tools.cli import YOUNG_OBJECTS
from interp.tools.flags import add_engine_flags, engine_options
from interp.tools.measuring import Program, report_failure


def measure(options, parsed):
    program = Program(options, parsed.workload)
    program.set_up(parsed.size)
    print("warm", *run_once(program))
    program.expected = program.result
    for taken in program.warm_up(parsed.warm):
        print("warm", program.result, taken)
    before = dict(program.session.stats)
    count = spent = 0
    while count < 3 or spent < parsed.timed:
        result, taken = run_once(program)
        print("timed", result, taken)
        count, spent = count + 1, spent + taken
    stats = program.session.stats
    late = {f"late_{name}": stats[name] - before[name] for name in ("compilations", "deoptimizations")}
    print("stats", json.dumps({**stats, **late}))
    program.session.close()


def run_once(program):
    taken = program.time()
    return program.result, taken


def main():
    gc.set_threshold(YOUNG_OBJECTS)  # as the `interp` command does
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name, kind in ("workload", str), ("size", int), ("warm", float), ("timed", float):
        parser.add_argument(name, type=kind)
    add_engine_flags(parser)
    parsed = parser.parse_args()
    return report_failure(lambda: measure(engine_options(parser, parsed), parsed))


if __name__ == "__main__":
    sys.exit(main())
