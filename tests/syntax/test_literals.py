import pytest


@pytest.mark.parametrize(
    "source, value",
    [
        ("007", 7),
        ("0xFf", 255),
        ("0o17", 15),
        ("0b101", 5),
        ("2.50", 2.5),
        ('""', ""),
        (r'"a\n # b"', "a\\n # b"),
        ('"a\u00a0b"', "a\u00a0b"),
        (r"'\0\a\b\f\n\r\t\v\e\\\"\'\`'", "\0\a\b\f\n\r\t\v\x1b\\\"'`"),
        (r"'\x41\x9z\u00e9\u{1F600}\U0001F600'", "A\tzé😀😀"),
        (r"'\uD83D\uDE00'", "😀"),
        (r"'\uD83D'", "\ud83d"),
    ],
)
def test_value(body, source, value):
    literal = body(source).value
    assert (literal, type(literal)) == (value, type(value))


def test_an_integer_may_have_more_digits_than_python_converts(body):
    assert body("9" * 5000).value == 10**5000 - 1


@pytest.mark.parametrize(
    "source, value",
    [
        ('"""\n    a\n      b\n\n    c # d\n\nother = 1', "a\n  b\n\nc # d"),
        ('"""first\n    second', "first\nsecond"),
        ('"""\n  a\n      b', "a\n  b"),
        ('"""\n        a\n    b\n          c', "a\nb\n  c"),
        ("'''\n    a\\tb\n    \"\"\"", 'a\tb\n"""'),
        ('"""\n    a\\tb', "a\\tb"),
        ('"""\r\n    a\r\n    b\r\n', "a\nb"),
        ('"""\nother = 1', ""),
    ],
)
def test_text_block(body, source, value):
    assert body(source).value == value


def test_a_text_block_ends_with_its_enclosing_block(body, show):
    assert show(body('\n    x = f """\n        a\n    x')) == "{x = (f 'a'); x}"


def test_names(body, show):
    assert show(body("f x' żółw _tmp 1.abs")) == "(f x' żółw _tmp 1.abs)"
