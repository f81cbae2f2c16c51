"""Normalises the names of keys, and builds the events that a US keyboard sends for them."""

from __future__ import annotations

import re
import string
import sys
from typing import Any

KeyEvent = dict[str, Any]

_KEY_NAMES = {
    "ctrl": "Control", "cmd": "Meta", "command": "Meta", "win": "Meta", "option": "Alt", "esc": "Escape",
    "return": "Enter", "del": "Delete", "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft",
    "right": "ArrowRight", "arrowup": "ArrowUp", "arrowdown": "ArrowDown", "arrowleft": "ArrowLeft",
    "arrowright": "ArrowRight", "pageup": "PageUp", "pagedown": "PageDown", "controlormeta": "ControlOrMeta",
    "capslock": "CapsLock", "contextmenu": "ContextMenu", "spacebar": "Space", "plus": "+",
}  # fmt: skip
MODIFIERS = frozenset({"Alt", "Control", "ControlOrMeta", "Meta", "Shift"})
_EDITING_KEYS = frozenset("acvxzy")
_KEYS = {
    " ": ("Space", 32), "`~": ("Backquote", 192), "-_": ("Minus", 189), "=+": ("Equal", 187), "[{": ("BracketLeft", 219),
    "]}": ("BracketRight", 221), "\\|": ("Backslash", 220), ";:": ("Semicolon", 186), "'\"": ("Quote", 222),
    ",<": ("Comma", 188), ".>": ("Period", 190), "/?": ("Slash", 191),
    **{f"{digit}{shifted}": (f"Digit{digit}", 48 + digit) for digit, shifted in enumerate(")!@#$%^&*(")},
    **{each + each.lower(): (f"Key{each}", ord(each)) for each in string.ascii_uppercase},
}  # fmt: skip
_CODES = {character: codes for characters, codes in _KEYS.items() for character in characters} | {
    name: (name, 37 + at) for at, name in enumerate(("ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"))
}


def key_name(written: str) -> str:
    """Returns the browser's name for a combination such as `ctrl+a`. Editing shortcuts get this platform's modifier."""
    *held, last = map(_one_key_name, re.split(r"(?<=[^+])\+(?=.)", written))
    if {"Control", "Meta"} & set(held) and last.lower() in _EDITING_KEYS:
        editing = "Meta" if sys.platform == "darwin" else "Control"
        held, last = [editing if each in ("Control", "Meta") else each for each in held], last.lower()
    return "+".join((*held, last))


def _one_key_name(written: str) -> str:
    name = written.replace(" ", "") or "Space"
    if len(name) == 1:
        return name
    return _KEY_NAMES.get(name.lower()) or (name.capitalize() if name.isupper() or name.islower() else name)


def key_events(key: str) -> list[KeyEvent]:
    """Returns the down and up events for an arrow or a printable ASCII character."""
    code, number = _CODES[key]
    event = {"key": key, "code": code, "windowsVirtualKeyCode": number}
    down = {"type": "keyDown", "text": key, "unmodifiedText": key} if len(key) == 1 else {"type": "rawKeyDown"}
    return [event | down, event | {"type": "keyUp"}]


def select_all_events() -> list[KeyEvent]:
    name, number, flag = ("Meta", 91, 4) if sys.platform == "darwin" else ("Control", 17, 2)
    modifier = {"key": name, "code": f"{name}Left", "windowsVirtualKeyCode": number, "location": 1}
    letter = {"key": "a", "code": "KeyA", "windowsVirtualKeyCode": 65, "modifiers": flag}
    return [
        modifier | {"type": "rawKeyDown", "modifiers": flag},
        letter | {"type": "rawKeyDown", "commands": ["selectAll"]},
        letter | {"type": "keyUp"},
        modifier | {"type": "keyUp"},
    ]


def one_line(text: str) -> str:
    return re.sub(r"[\r\n]+", " ", text.strip("\r\n"))
