"""Goals, recipes and schemas of any shape and size give a result or a clear refusal."""

import ast
import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import surefoot
from surefoot.core import limits
from surefoot.core.errors import UsageError
from surefoot.planners.steps.compiler import NotPlainSteps, compile_steps
from surefoot.policy.passwords import passwords_in
from surefoot.recipes.export import as_script
from surefoot.recipes.files import as_yaml, parsed, read_recipe

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

WORDS = "click type into log in as with password then and after before the Save my row delete set to if {A} 1. - ( ) \" ' , . : ; ?"
goals = st.lists(st.sampled_from([*WORDS.split(), "\n"]) | st.text(max_size=6), max_size=25).map(" ".join)
KEYS = "surefoot url goal steps action target role name text do if then otherwise effect variables secrets"
keys = st.sampled_from(KEYS.split())
plain = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.text(max_size=8) | keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=10,
)
YAML = [
    "surefoot: 1\n",
    "steps:",
    "\n",
    "  ",
    "- ",
    "&a ",
    "*a",
    "[",
    "]",
    "{",
    "}",
    ": ",
    "!!int ",
    "!!bool ",
    "x",
    "\0",
    "? ",
]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("recipes") / "recipe.yaml"


@seeded
@given(goals)
def test_any_goal_can_be_read(goal):
    assert all(each in goal for each in passwords_in(goal))
    with contextlib.suppress(NotPlainSteps):
        compiled = compile_steps(goal, {"A": "x"})
        assert len(compiled.program.tree.body) == max(len(compiled.steps), 1)


@seeded
@given(st.lists(st.sampled_from(WORDS.replace('"', "").split()), min_size=1).map(" ".join))
def test_quoted_words_are_never_taken_for_steps(text):
    typing, clicking = compile_steps(f'type "{text}" into Note, then click Save', implies=False).steps
    assert (typing.call, clicking.call) == (f'fill("Note", "{text}")', 'click("Save")')


@seeded
@given(st.lists(st.sampled_from(YAML), max_size=15).map("".join) | st.dictionaries(keys, plain).map(json.dumps), plain)
def test_any_file_is_a_recipe_or_a_usage_error(file, text, steps):
    for content in (text, json.dumps({"surefoot": 1, "url": "https://example.com", "steps": steps})):
        file.write_text(content)
        with contextlib.suppress(UsageError):
            recipe = read_recipe(file)
            file.write_text(as_yaml(recipe), "utf-8")
            assert read_recipe(file) == recipe


ESCAPES = ['"', "'", '"""', "'''", "\\", "\n", "\r", "\x0c", "\u2028", "#", "$steps", ")", "{", "}", "boom()", "+", ";"]


@seeded
@given(st.lists(st.sampled_from(ESCAPES), min_size=1, max_size=8).map("".join))
def test_page_text_is_never_code_in_an_exported_script(said):
    target = {"role": "button", "name": said, "record": [said], "attributes": {"id": said}}
    step = {"action": "fill", "target": target, "text": said, "intent": said, "effect": {"says": said, "url": said}}
    script = as_script(parsed({"surefoot": 1, "url": "https://example.com", "goal": said, "steps": [step]}, "recipe"))
    assert "boom" not in {each.id for each in ast.walk(ast.parse(script)) if isinstance(each, ast.Name)}


def test_what_is_too_large_is_refused_before_a_browser_starts(file, monkeypatch):
    monkeypatch.setenv("SUREFOOT_BROWSER", "/no/such/browser")
    deep = {"type": "string"}
    for _ in range(2000):
        deep = {"type": "array", "items": deep}
    wide = {"type": "object", "properties": {f"field{n}": {"type": "string"} for n in range(20_000)}}
    for goal, schema in (("x" * (limits.GOAL_CHARACTERS + 1), None), ("read it", deep), ("read it", wide)):
        with pytest.raises(UsageError, match="the limit"):
            surefoot.run(goal, url="https://example.com", schema=schema)
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    for text in ("#" * (limits.RECIPE_BYTES + 1), aliases, "steps: &a [*a]"):
        file.write_text(text)
        with pytest.raises(UsageError, match="the limit"):
            read_recipe(file)
