"""Rewrites JSON Schemas and tool names into forms that every model provider accepts."""

from __future__ import annotations

import re
from typing import Any

Json = dict[str, Any]

_PORTABLE_KEYWORDS = ("type", "description", "enum", "required")
_MAX_DEPTH = 6


def portable(part: Any, root: Json, depth: int = 0) -> Json:
    """Returns the schema in the subset that OpenAI, Anthropic and Gemini share: no references, unions, defaults or bounds.

    The result may be looser than the original, against which every call is still validated.
    """
    if not isinstance(part, dict) or depth > _MAX_DEPTH:
        return {"type": "string"}
    rest = {key: value for key, value in part.items() if key not in ("$ref", "anyOf", "oneOf", "allOf")}
    if reference := part.get("$ref"):
        defined = (root.get("$defs") or root.get("definitions") or {}).get(reference.rpartition("/")[2], {})
        return portable(defined | rest, root, depth + 1)
    choices = (each for key in ("anyOf", "oneOf", "allOf") for each in part.get(key, ()) if isinstance(each, dict))
    if first := next((each for each in choices if each.get("type") != "null"), None):
        return portable(first | rest, root, depth)
    kept = {key: part[key] for key in _PORTABLE_KEYWORDS if key in part}
    kinds = kept.get("type") or ("object" if "properties" in part else "string")
    kept["type"] = next((each for each in ([kinds] if isinstance(kinds, str) else kinds) if each != "null"), "string")
    if not all(isinstance(each, str) for each in kept.get("enum", ())):
        kept["description"] = f"{kept.get('description', '')} One of {kept.pop('enum')}".strip()
    if kept["type"] == "array":
        kept["items"] = portable(part.get("items"), root, depth + 1)
    if "properties" in part:
        kept["properties"] = {name: portable(each, root, depth + 1) for name, each in part["properties"].items()}
    elif isinstance(values := part.get("additionalProperties"), dict) and values:
        kept["additionalProperties"] = portable(values, root, depth + 1)
    return kept


def is_closed(schema: Any) -> bool:
    """Returns whether the schema gives every value a type and names every key.

    Constrained decoding drops whatever a schema leaves open, so an open mapping could only come back empty.
    """
    if not isinstance(schema, dict):
        return False
    choices = [each for key in ("anyOf", "oneOf", "allOf") for each in schema.get(key, ())]
    named = [each for key in ("properties", "$defs", "definitions") for each in schema.get(key, {}).values()]
    match schema.get("type"):
        case "object":
            has_more_keys = schema.get("additionalProperties", False) is not False or "patternProperties" in schema
            is_specified = bool(schema.get("properties")) and not has_more_keys
        case "array":
            is_specified = is_closed(schema.get("items"))
        case None:
            is_specified = bool(choices) or "$ref" in schema
        case kind:
            is_specified = isinstance(kind, str)
    return is_specified and all(map(is_closed, [*choices, *named]))


def tool_name(name: str) -> str:
    """Returns the name as at most 64 letters, digits, dashes and underscores. Gemini rejects a leading digit or dash."""
    return re.sub(r"^(?=[\d-]|$)|[^\w-]", "_", name, flags=re.A)[:64]
