"""JSON Schemas that every provider takes."""

from __future__ import annotations

from typing import Any

Json = dict[str, Any]

_KEPT_IN_SCHEMAS = ("type", "description", "enum", "required")
_DEEPEST = 6


def portable(part: Any, root: Json, depth: int = 0) -> Json:
    """A schema in the subset that OpenAI, Anthropic and Gemini all take: no references, unions, defaults or bounds.

    It may promise less than the original, against which every call is still validated.
    """
    if not isinstance(part, dict) or depth > _DEEPEST:
        return {"type": "string"}
    rest = {key: value for key, value in part.items() if key not in ("$ref", "anyOf", "oneOf", "allOf")}
    if reference := part.get("$ref"):
        defined = (root.get("$defs") or root.get("definitions") or {}).get(reference.rpartition("/")[2], {})
        return portable(defined | rest, root, depth + 1)
    choices = (each for key in ("anyOf", "oneOf", "allOf") for each in part.get(key, ()) if isinstance(each, dict))
    if first := next((each for each in choices if each.get("type") != "null"), None):
        return portable(first | rest, root, depth)
    kept = {key: part[key] for key in _KEPT_IN_SCHEMAS if key in part}
    kinds = kept.get("type") or ("object" if "properties" in part else "string")
    kept["type"] = next((each for each in ([kinds] if isinstance(kinds, str) else kinds) if each != "null"), "string")
    if not all(isinstance(each, str) for each in kept.get("enum", ())):
        kept["description"] = f"{kept.get('description', '')} One of {kept.pop('enum')}".strip()
    if kept["type"] == "array":
        kept["items"] = portable(part.get("items"), root, depth + 1)
    if "properties" in part:
        kept["properties"] = {name: portable(each, root, depth + 1) for name, each in part["properties"].items()}
    return kept
