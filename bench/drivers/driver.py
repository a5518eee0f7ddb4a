"""python driver.py WORKLOAD SIZE [WARM_SECONDS TIMED_SECONDS]. bench/runtimes.py describes the output."""

import sys
from time import perf_counter


def repeat(run, data, phase, seconds, least):
    count = spent = 0
    while count < least or spent < seconds:
        start = perf_counter()
        result = run(data)
        taken = perf_counter() - start
        print(phase, result, taken)
        count, spent = count + 1, spent + taken


def main(file, size, warm=None, timed=None):
    sys.setrecursionlimit(100_000)
    workload = type(sys)("workload")
    with open(file, encoding="utf-8") as source:
        exec(compile(source.read(), file, "exec"), vars(workload))
    data = workload.setup(int(size))
    if warm is None:
        print(workload.run(data))
    else:
        repeat(workload.run, data, "warm", float(warm), 2)
        repeat(workload.run, data, "timed", float(timed), 3)


if __name__ == "__main__":
    main(*sys.argv[1:])
