def setup(size):
    return size


def run(wanted):
    q, r, t, k, found, total = 1, 0, 1, 1, 0, 0
    while found < wanted:
        digit = (q * 3 + r) // t
        if digit == (q * 4 + r) // t:
            q, r = q * 10, (r - digit * t) * 10
            found += 1
            total += digit * found
        else:
            odd = 2 * k + 1
            q, r, t, k = q * k, (q * 2 + r) * odd, t * odd, k + 1
    return total
