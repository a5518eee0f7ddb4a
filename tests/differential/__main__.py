"""`python -m tests.differential`: runs a campaign, shrinks what fails, and exits with 1 if anything did."""

import argparse
import collections
import concurrent.futures
import multiprocessing
import pathlib
import sys
import time

from interp.framework.options import Options

from .programs import configuration, generate, source_of
from .shrinking import shrink
from .trials import trial, warm_up


def parse(argv):
    parser = argparse.ArgumentParser(prog="python -m tests.differential", description=__doc__)
    parser.add_argument("--first", type=int, default=0, metavar="SEED", help="the first seed (default 0)")
    parser.add_argument("--count", type=int, default=20_000, metavar="N", help="how many programs (default 20000)")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no program after this long")
    parser.add_argument("--workers", type=int, default=1, metavar="N")
    parser.add_argument("--shrink", type=float, default=60, metavar="SECONDS", help="for each failure (default 60)")
    parser.add_argument("--keep", type=int, default=3, metavar="N", help="failures to save of each kind (default 3)")
    parser.add_argument("--out", type=pathlib.Path, default="failures", metavar="DIR", help="where to save them")
    parser.add_argument("--show", action="store_true", help="print the first program, and run nothing")
    return parser.parse_args(argv)


def listing(program, options, remark=""):
    return f"# {' '.join(Options(**options).as_flags())}{remark}\n{source_of(program)}"


def attempt(seed, deadline):
    return trial(source_of(generate(seed)), configuration(seed)) if time.monotonic() < deadline else None


def save(seed, verdict, settings):
    program = generate(seed)
    options, verdict = shrink(program, configuration(seed), verdict, settings.shrink)
    settings.out.mkdir(parents=True, exist_ok=True)
    path = settings.out / f"seed_{seed}.enso"
    remark = " ".join(f": {verdict.fault}; {verdict.detail}".splitlines())
    path.write_text(listing(program, options, remark), encoding="utf-8")
    return path


def campaign(settings):
    seeds, deadline = range(settings.first, settings.first + settings.count), time.monotonic() + settings.seconds
    tally, failures = collections.Counter(), collections.defaultdict(list)
    with concurrent.futures.ProcessPoolExecutor(settings.workers, multiprocessing.get_context("fork")) as pool:
        for seed, verdict in zip(seeds, pool.map(attempt, seeds, [deadline] * len(seeds)), strict=True):
            if verdict is None:
                continue
            tally.update(programs=1, skipped=verdict.skipped, failed=bool(verdict.fault), units=verdict.compilations)
            tally.update(compiled=verdict.compilations > 0, deoptimised=verdict.deoptimizations > 0)
            if verdict.fault:
                print(f"seed {seed}: {verdict.fault}; {verdict.detail}", flush=True)
                failures[verdict.fault].append((seed, verdict, settings))
        print(
            "{programs} programs: {failed} failed, {skipped} skipped, {compiled} compiled, {deoptimised} deoptimised, "
            "{units} units".format_map(tally),
            flush=True,
        )
        for saved in [pool.submit(save, *found) for alike in failures.values() for found in alike[: settings.keep]]:
            print(f"saved {saved.result()}", flush=True)
    return 1 if failures else 0


def main(argv, prepare=lambda: None):
    """`prepare` runs after the warm-up and before the first trial."""
    settings = parse(argv)
    if settings.show:
        print(listing(generate(settings.first), configuration(settings.first)), end="")
        return 0
    warm_up([])
    prepare()
    return campaign(settings)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
