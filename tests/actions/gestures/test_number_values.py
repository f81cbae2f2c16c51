"""The number that a slider or a stepper is given."""

from decimal import Decimal

import pytest

from surefoot.actions.gestures.values import number_in


@pytest.mark.parametrize(
    ("text", "number"),
    [("1,5", "1.5"), ("1,500 kg", "1500"), ("€ 1.234,50", "1234.5"), ("-2.5.", "-2.5"), ("1.2.3", None)],
)
def test_a_decimal_comma_is_not_dropped(text, number):
    assert number_in(text) == (number and Decimal(number))
