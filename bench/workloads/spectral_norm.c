#include <math.h>

static double entry(long i, long j) { return 1.0 / ((i + j) * (i + j + 1) / 2 + i + 1); }

static void times(int transposed, long size, const double *vector, double *result) {
    for (long i = 0; i < size; i++) {
        double sum = 0;
        for (long j = 0; j < size; j++) sum += (transposed ? entry(j, i) : entry(i, j)) * vector[j];
        result[i] = sum;
    }
}

static void times_both(long size, const double *vector, double *result) {
    double between[size];
    times(0, size, vector, between);
    times(1, size, between, result);
}

static double dot(long size, const double *u, const double *v) {
    double sum = 0;
    for (long i = 0; i < size; i++) sum += u[i] * v[i];
    return sum;
}

long run(long size) {
    double u[size], v[size];
    for (long i = 0; i < size; i++) u[i] = 1;
    for (int round = 0; round < 9; round++) times_both(size, u, u);
    times_both(size, u, v);
    return floor(sqrt(dot(size, u, v) / dot(size, u, u)) * 1e9);
}
