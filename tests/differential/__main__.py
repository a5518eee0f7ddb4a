"""`python -m tests.differential`: runs a campaign, shrinks what fails, and exits with 1 if anything did."""

import argparse
import collections
import concurrent.futures
import multiprocessing
import os
import pathlib
import sys
import time

from interp.framework.options import Options
from interp.tools.flags import add_engine_flags, engine_options

from .programs import case_of, generate, source_of
from .shrinking import shrink
from .trials import Case, trials, warm_up

_BATCH = 100


def parse(argv):
    parser = argparse.ArgumentParser(prog="python -m tests.differential", description=__doc__)
    parser.add_argument("--first", type=int, default=0, metavar="SEED", help="the first seed (default 0)")
    parser.add_argument("--count", type=int, default=20_000, metavar="N", help="how many programs (default 20000)")
    parser.add_argument("--large", action="store_true", help="make every program large, and compile all of it")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no batch after this long")
    parser.add_argument("--workers", type=int, default=1, metavar="N")
    parser.add_argument("--batch", type=int, default=_BATCH, metavar="N", help=f"programs a process (default {_BATCH})")
    parser.add_argument("--stop", action="store_true", help="stop after the first batch with a failure")
    parser.add_argument("--shrink", type=float, default=60, metavar="SECONDS", help="for each failure (default 60)")
    parser.add_argument("--keep", type=int, default=3, metavar="N", help="failures to save of each kind (default 3)")
    parser.add_argument("--out", type=pathlib.Path, default="failures", metavar="DIR", help="where to save them")
    parser.add_argument("--show", action="store_true", help="print the first program, and run nothing")
    parser.add_argument("--replay", type=pathlib.Path, nargs="+", metavar="FILE", help="judge saved failures again")
    return parser.parse_args(argv)


def listing(source, options):
    return f"# {' '.join(Options(**options).as_flags())}\n{source}"


def replay(paths):
    parser, cases = argparse.ArgumentParser(), []
    add_engine_flags(parser)
    for path in paths:
        source = path.read_text(encoding="utf-8")
        cases.append(Case(source, vars(engine_options(parser, parser.parse_args(source.split("\n")[0].split()[1:])))))
    verdicts = trials(cases)
    for path, verdict in zip(paths, verdicts, strict=True):
        print(f"{path}: {verdict.fault or 'passes'} {verdict.detail}")
    return int(any(verdict.fault for verdict in verdicts))


def attempt(seeds, large):
    started = sum(os.times()[:4])
    verdicts = trials([case_of(seed, large) for seed in seeds])
    return verdicts, sum(os.times()[:4]) - started


def save(seed, verdict, settings):
    program = generate(seed, settings.large)
    options, verdict = shrink(program, case_of(seed, settings.large), verdict, settings.shrink)
    settings.out.mkdir(parents=True, exist_ok=True)
    path = settings.out / f"seed_{seed}.enso"
    remark = " ".join(f"# {verdict.fault}; {verdict.detail}".splitlines())
    path.write_text(listing(f"{remark}\n{source_of(program)}", options), encoding="utf-8")
    return path


def workers(settings):
    return concurrent.futures.ProcessPoolExecutor(settings.workers, multiprocessing.get_context("fork"))


def summary(verdicts, seconds):
    def share(word, count):
        return f"{count} {word} ({count / len(verdicts):.0%})"

    return (
        f"{len(verdicts)} programs: {sum(bool(verdict.fault) for verdict in verdicts)} failed, "
        f"{sum(verdict.skipped for verdict in verdicts)} skipped, "
        f"{share('compiled', sum(verdict.compilations > 0 for verdict in verdicts))}, "
        f"{share('deoptimised', sum(verdict.deoptimizations > 0 for verdict in verdicts))}, "
        f"{sum(verdict.compilations for verdict in verdicts)} units, "
        f"{sum(verdict.kept for verdict in verdicts)} kept; {seconds / len(verdicts):.3f} CPU s each"
    )


def campaign(settings):
    seeds, deadline = range(settings.first, settings.first + settings.count), time.monotonic() + settings.seconds
    batches = [seeds[at : at + settings.batch] for at in range(0, len(seeds), settings.batch)]
    verdicts, seconds, failures = [], 0, collections.defaultdict(list)
    with workers(settings) as pool:
        running = collections.deque()
        while batches or running:
            while batches and len(running) < settings.workers * 2 - 1:
                running.append(pool.submit(attempt, batches.pop(0), settings.large))
            found, spent = running.popleft().result()
            for seed, verdict in enumerate(found, settings.first + len(verdicts)):
                if verdict.fault:
                    print(f"seed {seed}: {verdict.fault}; {verdict.detail}", flush=True)
                    failures[verdict.fault].append((seed, verdict, settings))
            verdicts += found
            seconds += spent
            if time.monotonic() > deadline or (failures and settings.stop):
                batches = []
        print(summary(verdicts, seconds), flush=True)
        for saved in [pool.submit(save, *found) for alike in failures.values() for found in alike[: settings.keep]]:
            print(f"saved {saved.result()}", flush=True)
    return 1 if failures else 0


def main(argv, prepare=lambda: None):
    """`prepare` runs after the warm-up and before the first trial."""
    settings = parse(argv)
    if settings.show:
        print(listing(*case_of(settings.first, settings.large)[:2]), end="")
        return 0
    warm_up()
    prepare()
    return replay(settings.replay) if settings.replay else campaign(settings)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
