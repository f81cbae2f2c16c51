"""The help reads as sentences, and describes the product as the README does."""

import tomllib
from pathlib import Path

import pytest

from surefoot.cli.app import app

ROOT = Path(__file__).parents[2]


def test_the_product_is_described_as_in_the_readme():
    purpose = "for chores that come round again."
    description = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["description"]
    assert purpose in (ROOT / "README.md").read_text("utf-8") and purpose in app.help and purpose in description


@pytest.mark.parametrize("command", ["run", "exec"])
def test_every_option_has_a_sentence_of_help(command):
    arguments = app[command].assemble_argument_collection(parse_docstring=True).filter_by(show=True)
    helps = {each.name: each.parameter.help or "" for each in arguments}
    assert {"--json", "--out", "--proxy"} <= helps.keys()
    for name, text in helps.items():
        opening = text.partition(" ")[0]
        assert opening.istitle() and opening not in ("A", "An", "The", "Such", "Which", "How"), name
        assert text.endswith("."), name
