import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbprompt.kb.values import read_number, read_quantity, within, write_number


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("about 12,500 seats", 12500),
        ("1.234", 1.234),
        ("1,000.00", 1000),
        ("1.2E+09", 1.2e9),
        ("7.250.000", 7250000),
        ("4,1 Millionen", 4100000),
        ("1.1 million", 1100000),
        ("−12", -12),
        ("forty-two", 42),
        ("3×10⁻²", 0.03),
    ],
)
def test_numbers_are_read(text, number):
    assert read_number(text) == number


@pytest.mark.parametrize(
    "text", ["", "nan", "inf", "1e999", "3m", "4-6", "over 9", "Route 66", "1,2,3", "2 dozen", "1,234 Milliarden", "²"]
)
def test_what_is_not_one_number_is_none(text):
    assert read_number(text) is None


@pytest.mark.parametrize(("language", "number"), [("en", 2.962), ("de", 2962), (None, None)])
def test_a_separator_before_three_digits_needs_a_language(language, number):
    assert read_quantity("2.962", language) == number


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_written_number_is_plain_and_reads_back(value):
    written = write_number(value)
    assert "e" not in written.lower()
    assert read_number(written) == value


def test_written_numbers_are_short():
    assert [write_number(each) for each in (100.0, -0.0, 1e-9, 2.5)] == ["100", "0", "0.000000001", "2.5"]


def test_tolerance_is_relative_at_any_size():
    assert within(1.05, 1, 0.05)
    assert within(0, 0, 0)
    assert not within(1e-10, 2e-10, 0.05)
