static long steps(long n) {
    long count = 0;
    for (; n != 1; count++) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return count;
}

long run(long limit) {
    long total = 0;
    for (long start = 1; start <= limit; start++) total += steps(start);
    return total;
}
