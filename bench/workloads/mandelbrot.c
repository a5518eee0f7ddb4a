static long iterations(double cx, double cy) {
    double x = 0, y = 0;
    long count = 0;
    for (; count < 100 && x * x + y * y <= 4; count++) {
        double next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
    }
    return count;
}

long run(long size) {
    long total = 0;
    for (long row = 0; row < size; row++)
        for (long column = 0; column < size; column++)
            total += iterations(3.0 * column / size - 2, 2.0 * row / size - 1);
    return total;
}
