"""SQL's values, their kinds, and the problems that a statement can have."""

import math

NUMERIC, TEXTUAL, LOGICAL, OPEN = "a number", "text", "a truth value", "anything"
COLUMN_KINDS = {"INT": NUMERIC, "REAL": NUMERIC, "TEXT": TEXTUAL, "BOOL": LOGICAL}
VALUE_KINDS = {int: NUMERIC, float: NUMERIC, str: TEXTUAL, bool: LOGICAL, type(None): OPEN}


class Problem(Exception):
    pass


def unknown(what, name, known=()):
    suggestion = next((other for other in known if sorted(other) == sorted(name)), None)
    return Problem(f"no {what} called {name}" + (f"; try {suggestion}" if suggestion else ""))


def check_count(context, expected, found):
    if expected != found:
        raise Problem(f"{context} needs {expected} values, not {found}")


def meet(kind, other, context):
    if kind == OPEN:
        return other
    if other not in (OPEN, kind):
        raise Problem(f"{context} needs {kind}, not {other}")
    return kind


def convert(holds, value):
    if value is None:
        return None
    if holds == "TEXT":
        return display(value)
    if holds == "BOOL":
        if isinstance(value, bool) or value in ("true", "false"):
            return value in (True, "true")
    elif not isinstance(value, bool):
        try:
            return math.floor(float(value)) if holds == "INT" else float(value)
        except ValueError:
            pass
    raise Problem(f"{quote(value)} is no {holds}")


def round_to(number, places):
    return math.floor(number * 10**places + 0.5) / 10**places


def display(value):
    match value:
        case None:
            return "NULL"
        case bool():
            return "true" if value else "false"
        case str():
            return value
    whole, hundredths = divmod(math.floor(abs(value) * 100 + 0.5), 100)
    sign = "-" if value < 0 and (whole or hundredths) else ""
    return f"{sign}{whole}.{hundredths:02}" if hundredths else f"{sign}{whole}"


def quote(value):
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else display(value)


def like(text, pattern):
    if not pattern:
        return not text
    if pattern[0] == "%":
        return like(text, pattern[1:]) or (text != "" and like(text[1:], pattern))
    return text != "" and pattern[0] in ("_", text[0]) and like(text[1:], pattern[1:])


def listed(items):
    return ", ".join(map(str, items))


def partition(items, test):
    passed, failed = [], []
    for item in items:
        (passed if test(item) else failed).append(item)
    return passed, failed


def group_by(items, key):
    groups = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
