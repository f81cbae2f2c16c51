"""Builds the messages that are sent to a model, which replies with programs and is shown their results and the page.

Messages are only appended, so that providers can cache them. When the history grows too long it is folded: replaced by
one summary. Text from the site is fenced, which marks it as untrusted data.

The prompt takes `functions`, the reference of what a program may call, and `pointing`, how to name a place in a
picture. `task.draft` is the program in progress, and `task.handover` is why the previous navigator stopped.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import date
from importlib.resources import files

from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    ToolCallPart,
    ToolReturnPart,
    UserContent,
    UserPromptPart,
)

from surefoot.actions.model_fallbacks import account_of
from surefoot.core.text import clip
from surefoot.extraction.schema import json_schema
from surefoot.models.pictures import fitted
from surefoot.models.untrusted import EXPLANATION, fenced
from surefoot.planners.model.replies import IN_A_BLOCK
from surefoot.programs.layers import Observation
from surefoot.programs.navigator import Task
from surefoot.safety.verdict import changes_in

_MOST_PICTURES = 4
_MOST_TURNS = 12
_MOST_CHARACTERS = 40_000
_MOST_STEPS_SHOWN = 40
_VISION = "You see only screenshots."


class History:
    def __init__(self, task: Task, functions: str, answers: Sequence[str], pointing: str) -> None:
        self._task, self._functions, self._answers = task, functions, answers
        self._pointing = pointing
        self.added: list[str] = []
        """The user added these instructions during the run."""
        self.messages: list[ModelMessage] = []
        self._delivery = ""
        self._others_have_acted = bool(task.handover and (task.driver.steps or task.driver.notes))
        self._remark = ""
        self._unread: list[tuple[ToolCallPart, Observation]] = []  # the last turn's results, which a fold keeps
        self._turns = self._characters = self._pictures = 0

    @property
    def is_due_to_fold(self) -> bool:
        grown = self._turns >= _MOST_TURNS or (self._turns > 1 and self._characters > _MOST_CHARACTERS)
        return not self.messages or grown or self._pictures > _MOST_PICTURES

    def go_without_tools(self) -> None:
        """Asks for programs in code blocks instead of tool calls. The history is cleared, since the prompt changes."""
        self._delivery = f"You have no tools, so give each program {IN_A_BLOCK}. Begin a look with the line # look"
        self.messages = []

    def fold(self, page: Observation, longest_result: int | None = None) -> None:
        """Replaces the history with a summary of the run, the latest results and the page."""
        results = [f"Your last program gave: {_cut(each.text, longest_result)}" for call, each in self._unread]
        observations = [*(each for _, each in self._unread), page]
        pictures = [each.picture for each in observations if each.picture][-_MOST_PICTURES:]
        opening = "\n".join([*self._briefing(), *results, page.text])
        # A server with a small window drops the oldest messages, but not the system's.
        prompt = f"{self._prompt()}\n\nGoal: {self._task.goal}"
        self.messages = [ModelRequest([SystemPromptPart(prompt), _user(opening, pictures)])]
        self._turns, self._characters, self._pictures = 0, 0, len(pictures)

    def add(self, response: ModelResponse, results: list[tuple[ToolCallPart, Observation]], page: Observation) -> None:
        """Appends a turn, whose text is already fenced. Pictures follow the results, as some providers take none in one."""
        self._unread = results
        texts = [each.text for _, each in results]
        texts[-1] += f"\n{page.text}"
        observations = [*(each for _, each in results), page]
        pictures = [each.picture for each in observations if each.picture]
        if response.tool_calls:
            self._remark = clip(response.text or self._remark, 500)
            returns = [
                ToolReturnPart(call.tool_name, text, call.tool_call_id)
                for (call, _), text in zip(results, texts, strict=True)
            ]
            request = ModelRequest([*returns, *([_user("As a picture:", pictures)] if pictures else [])])
        else:
            request = ModelRequest([_user(f"Your program gave: {texts[-1]}", pictures)])
        self.messages += [response, request]
        self._turns += 1
        self._characters += sum(len(each.text) for each in observations)
        self._pictures += len(pictures)

    def tell(self, text: str, in_reply_to: ModelResponse | None = None) -> None:
        if in_reply_to and in_reply_to.text:
            self.messages.append(in_reply_to)
        self.messages.append(ModelRequest([UserPromptPart(text)]))

    def _prompt(self) -> str:
        options = self._task.options
        base = files(__package__).joinpath("prompt.md").read_text("utf-8")
        base = base.replace("{delivery}", self._delivery).replace("{functions}", self._functions) + EXPLANATION
        vision = f"{_VISION} {self._pointing}" if options.model_mode == "vision" else ""
        return "\n".join(filter(None, (base, vision, options.instructions)))

    def _briefing(self) -> list[str]:
        task, driver = self._task, self._task.driver
        is_whole_goal = task.saves
        schema = task.options.output_schema if is_whole_goal else None
        draft = task.draft
        assert draft
        made = [str(each) for each in changes_in(driver.ledger) if each.status != "planned"]
        parts = {
            "Today": f"{date.today():%A %F}",
            "There is no start page": ""
            if draft.start
            else "exec goes on from the page as it stands, and needs no guards.",
            "You are inside a change already": "write no block." if driver.block else "",
            "The user has since added": "\n".join(self.added),
            "This is one step of a larger task": "" if is_whole_goal else "do no more than it says.",
            "End with done(data=...) of this schema": schema and json.dumps(json_schema(schema)),
            "inputs holds already": draft.given and json.dumps(dict(draft.given), ensure_ascii=False),
            "Secrets, which no string stands for": ", ".join(
                f'{each} is secret("{each.name}")' for each in driver.secrets
            ),
            "Files to upload": ", ".join(each.name for each in driver.files),
            "The user's answers": "\n".join(self._answers),
            "Another navigator stopped": self._others_have_acted and fenced(task.handover),
            "The program so far, to be mended and sent whole": draft.code and f"\n{draft.code.strip(chr(10))}",
            "Steps so far": driver.steps and fenced(account_of(driver, _MOST_STEPS_SHOWN)),
            "Changes made, not to be made again": made and fenced("; ".join(made[-_MOST_STEPS_SHOWN:])),
            "The user's standing preferences": "; ".join(driver.site_memory.stated),
            "From earlier runs on this site": (hints := driver.site_memory.observed(task.goal))
            and fenced("\n".join(hints)),
            "Notes": driver.notes and fenced("\n".join(driver.notes)),
            "Your last remark": self._remark,
        }
        return [f"{title}: {text}" for title, text in parts.items() if text]


def _cut(result: str, longest: int | None) -> str:
    """Shortens a result. The cut may fall inside a fence, so what is left is fenced again."""
    if longest is None or len(result) <= longest:
        return result
    return f"{fenced(result[:longest])} cut, to fit your context: ask for a part"


def _user(text: str, pictures: list[bytes]) -> UserPromptPart:
    content: list[UserContent] = [
        text,
        *(BinaryContent(each.data, media_type=each.media_type) for each in map(fitted, pictures)),
    ]
    return UserPromptPart(content if pictures else text)
