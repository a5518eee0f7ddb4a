def setup(size):
    return size


def run(rounds):
    total = 0
    for turn in range(rounds):
        document = "\n".join([f"item{i},{i * turn % 1000},{'yes' if i % 3 == 0 else 'no'}" for i in range(500)])
        for line in document.split("\n"):
            fields = line.split(",")
            total += int(fields[1]) if fields[2] == "yes" else len(fields[0])
    return total
