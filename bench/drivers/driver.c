/* Linked with a workload: PROGRAM SIZE [WARM_SECONDS TIMED_SECONDS]. bench/runtimes.py describes the output. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

long run(long size);

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static void repeat(long size, const char *phase, double seconds, int least) {
    double spent = 0;
    for (int count = 0; count < least || spent < seconds; count++) {
        double start = now();
        long result = run(size);
        double taken = now() - start;
        printf("%s %ld %.9f\n", phase, result, taken);
        spent += taken;
    }
}

int main(int count, char **words) {
    if (count == 2) {
        printf("%ld\n", run(atol(words[1])));
    } else if (count == 4) {
        repeat(atol(words[1]), "warm", atof(words[2]), 2);
        repeat(atol(words[1]), "timed", atof(words[3]), 3);
    } else {
        fprintf(stderr, "usage: %s SIZE [WARM_SECONDS TIMED_SECONDS]\n", words[0]);
        return 2;
    }
}
