import pytest

from somviewer.core.wording import counted, listed, number


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.99999, "1.000"), (3750.4, "3,750"), (-0.012345, "-0.01235"), (2e-13, "2.000e-13"), (float("nan"), "–")],
)
def test_numbers_have_four_significant_digits(value, text):
    assert number(value) == text


def test_counts_and_lists_read_well():
    assert (counted(1, "row"), counted(1200, "row")) == ("1 row", "1,200 rows")
    assert listed(["a", "b", "c"], 2) == "'a', 'b' and 1 more"
