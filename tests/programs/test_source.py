"""What is found wrong with a program before it runs."""

import pytest

from surefoot.core.errors import UsageError
from surefoot.programs.functions import functions_of
from surefoot.programs.reference import reference
from surefoot.programs.source import Program, Vocabulary

KNOWN = Vocabulary(functions_of(), inputs=["limit"], secrets=["PASSWORD"], variables=["earlier"])


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("click('Save'", "line 1: '\\(' was never closed"),
        ("click('A')\nclik('B')", "line 2: clik is not defined; did you mean click"),
        ("click('A', twice=True)", "unexpected keyword argument 'twice'.*double"),
        ("fill('City')", "missing a required argument: 'text'"),
        ("await click('A')", "no async or await"),
        ("print(inputs['top'])", "give --var top=VALUE"),
        ("fill('Key', secret('KEY'))", "give --secret KEY"),
        ("http('/api')", "--enable http"),
        ('print(f"{1 +}")', "f-string"),
        (" \n", "is empty"),
        ("x = 1\n" * 20_000, "the limit is 100,000"),
    ],
    ids=lambda each: each[:30],
)
def test_a_fault_is_named_with_its_line(code, said):
    with pytest.raises(UsageError, match=said):
        Program(code).check(KNOWN)


def test_its_own_names_and_those_of_earlier_programs_are_known():
    program = Program("from datetime import date\ndef twice(n): return n * 2\nday = date(2031, 1, twice(earlier))")
    program.check(KNOWN)
    assert program.assigned == {"date", "twice", "n", "day"}


def test_the_reference_shows_what_the_user_has_switched_on():
    assert "http(" not in reference(functions_of())
    assert "http(url: str, method: 'GET'|'HEAD'|" in reference(functions_of(["http"]))
