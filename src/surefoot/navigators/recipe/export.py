"""A recipe as a plain Playwright script, with an assertion for each effect."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from string import Template

from surefoot.core.errors import UsageError
from surefoot.core.options import Check
from surefoot.navigators.recipe.format import Act, Branch, Effect, Recipe, RecipeStep, Target
from surefoot.navigators.recipe.values import SLOT, keyed_by, slots_in

_PAGE = "page.context.pages[-1]"
_TRAVEL = {"back": "go_back", "forward": "go_forward", "reload": "reload"}
_NOT_IN_ARIA = {"text": "paragraph", "clickable": "button"}
_SELECTORS = ("data-testid", "id", "name", "placeholder")


def as_script(recipe: Recipe) -> str:
    """Raises `UsageError` for a step that only Surefoot can take."""
    writer = _Writer(recipe)
    template = Template(files(__package__).joinpath("script.py.txt").read_text("utf-8"))
    return template.substitute(
        title=" ".join((recipe.goal or "A recorded chore.").replace("\\", "\\\\").replace('"""', "'''").split()),
        url=repr(recipe.url),
        variables=repr(recipe.variables),
        steps="\n".join(_indented(writer.steps(recipe.steps))),
    )


def _indented(lines: Iterator[str] | list[str]) -> list[str]:
    return [f"    {each}" if each else "" for each in lines] or ["    pass"]


class _Writer:
    """Every text goes through `repr`, so nothing that a page said can become code."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe

    def text(self, given: object) -> str:
        parts, at, text = [], 0, str(given)
        for slot in SLOT.finditer(text):
            if slot[1] in self._recipe.secrets or slot[1] in self._recipe.variables:
                value = f"{'os.environ' if slot[1] in self._recipe.secrets else 'values'}[{slot[1]!r}]"
                parts += [
                    repr(text[at : slot.start()]),
                    f"as_date({value}).strftime({slot[2]!r})" if slot[2] else value,
                ]
                at = slot.end()
        return " + ".join(each for each in [*parts, repr(text[at:])] if each != "''") or "''"

    def steps(self, steps: Sequence[RecipeStep]) -> Iterator[str]:
        for at, step in enumerate(steps):
            following = steps[at + 1] if at + 1 < len(steps) else None
            if isinstance(step, Branch):
                yield from ("", f"if {self._holds(step.check)}:", *_indented(self.steps(step.then)))
                yield from ("else:", *_indented(self.steps(step.otherwise))) if step.otherwise else ()
            elif not isinstance(step, Act):
                raise UsageError(f'"{step}" is a step in words, which only Surefoot can work out: replay the recipe')
            elif step.action != "dialog":
                answer = following if isinstance(following, Act) and following.action == "dialog" else None
                yield from ("", f"# {' '.join((step.intent or str(step)).split())}", *self._act(step, answer))

    def _act(self, act: Act, answer: Act | None) -> list[str]:
        """A native dialog has to have its answer ready before the step that opens it."""
        lines = self._checked(self._action(act), (answer or act).effect or Effect())
        if answer:
            reply = f"accept({self.text(answer.params['text']) if 'text' in answer.params else ''})"
            reply = reply if answer.params.get("accept", True) else "dismiss()"
            lines.insert(0, f'{_PAGE}.once("dialog", lambda dialog: dialog.{reply})')
        if not act.target:
            return lines
        if act.optional and isinstance(act.target, Target):
            return [f"if target := {self._locator(act.target, ', optional=True')}:", *_indented(lines)]
        return [f"target = {self._locator(act.target)}", *lines]

    def _checked(self, lines: list[str], effect: Effect) -> list[str]:
        for method, _, path in (each.partition(" ") for each in effect.writes):
            lines = [f"with sends(page, {method!r}, {path!r}) as answer:", *_indented(lines)]
            lines.append("assert answer.value.status < 400, answer.value.status_text")
        if effect.download:
            lines = [f"with {_PAGE}.expect_download() as file:", *_indented(lines)]
            lines.append("file.value.save_as(Path(file.value.suggested_filename).name)")
        if effect.url and not effect.writes:
            lines.append(f"arrives(page, {effect.url!r})")
        if effect.says:
            lines.append(f"says(page, {self.text(effect.says)})")
        return lines

    def _action(self, act: Act) -> list[str]:
        given, text = act.params, self.text
        match act.action:
            case "click" | "download":
                button = f"button={given['button']!r}" if "button" in given else ""
                return [f"target.{'dblclick' if given.get('double') else 'click'}({button})"]
            case "fill" | "slide":
                return [f"enter(target, {text(given.get('text', given.get('value')))})"]
            case "select":
                labels = given["option"] if isinstance(given["option"], list) else [given["option"]]
                return [f"choose(page, target, [{', '.join(map(text, labels))}])"]
            case "check":
                return [f"target.set_checked({bool(given.get('on', True))}, force=True)"]
            case "hover":
                return ["target.hover()"]
            case "press":
                return [f"{'target' if act.target else f'{_PAGE}.keyboard'}.press({text(given['key'])})"] * int(
                    given.get("times", 1)
                )
            case "upload" if given.get("file"):
                return [f"upload(page, target, {text(given['file'])})"]
            case "drag" if act.to:
                return [f"target.drag_to({self._locator(act.to)}, steps=10)"]
            case "scroll":
                return ["target.hover()"] * bool(act.target) + [f"page.mouse.wheel(0, {_distance(act)})"]
            case "navigate":
                return [f"{_PAGE}.goto(urljoin({_PAGE}.url, {text(given['url'])}))"]
            case "back" | "forward" | "reload":
                return [f"{_PAGE}.{_TRAVEL[act.action]}()"]
            case "assert" | "wait" if check := given.get("check", given.get("until")):
                holds = f"{'not ' * bool(given.get('gone'))}{self._holds(Check.model_validate(check))}"
                return [f"eventually(page, lambda: {holds}, {float(given.get('seconds', 10))})"]
            case "wait":
                return [f"page.wait_for_timeout({float(given.get('seconds', 10)) * 1000})"]
        raise UsageError(f"`{act}` has no plain Playwright form: replay the recipe")

    def _holds(self, check: Check) -> str:
        value = self.text(check.value)
        return {
            "url_contains": f"{value} in {_PAGE}.url",
            "title_contains": f"({value}).lower() in {_PAGE}.title().lower()",
            "text_contains": f'({value}).lower() in {_PAGE}.inner_text("body").lower()',
            "element_exists": f"{_PAGE}.locator({value}).first.is_visible()",
            "js": f"{_PAGE}.evaluate({value}) is True",
        }[check.kind]

    def _locator(self, target: Target | str, more: str = "") -> str:
        if isinstance(target, str):
            is_selector = target.startswith(("css=", "xpath=", "//"))
            return (
                f"{_PAGE}.locator({self.text(target)})" if is_selector else f"find(page, 'button', {self.text(target)})"
            )
        css = next(
            (
                f"[{name}={json.dumps(each, ensure_ascii=False)}]"
                for name in _SELECTORS
                if (each := target.attributes.get(name))
            ),
            "",
        )
        if slots_in(target.record):
            target = Target.model_validate(keyed_by(target.plain(), self._recipe.goal))
        arguments = [repr(_NOT_IN_ARIA.get(target.role, target.role)), self.text(target.name)]
        arguments += [f"record=[{', '.join(map(self.text, target.record))}]"] * bool(target.record)
        arguments += [f"css={css!r}"] * (bool(css) and target.role not in ("radio", "checkbox"))
        arguments += [f"nth={target.position[0] - 1}"] if target.position and not re.match(r"\[(id|data)", css) else []
        return f"find(page, {', '.join(arguments)}{more})"


def _distance(act: Act) -> int:
    pixels = 1_000_000 if act.params.get("to_end") else int(act.params.get("pixels", 600))
    return -pixels if act.params.get("direction") == "up" else pixels
