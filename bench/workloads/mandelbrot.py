def iterations(cx, cy):
    x = y = 0.0
    count = 0
    while count < 100 and x * x + y * y <= 4.0:
        x, y = x * x - y * y + cx, 2.0 * x * y + cy
        count += 1
    return count


def setup(size):
    return size


def run(size):
    total = 0
    for row in range(size):
        for column in range(size):
            total += iterations(3.0 * column / size - 2.0, 2.0 * row / size - 1.0)
    return total
