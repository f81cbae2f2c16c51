"""Fits a page's rows and facts to a user's schema, which is a JSON Schema or any type that pydantic can validate.

Facts are labelled values, such as "Weight: 50 g". Each property is matched to a column's or a fact's label, helped by
the words of `context`: in Customers, "customer name" fits Name. Its texts are then converted by a `Notation`, which
settles an ambiguous 1.250 or 03/04/2031 by the rest of its column. If that is uncertain, `Unfit` is raised.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from surefoot.core import limits
from surefoot.core.dates import read_time
from surefoot.core.errors import UsageError
from surefoot.core.options import explain
from surefoot.core.text import clip, spaced, words
from surefoot.extraction import values
from surefoot.extraction.choose import Unfit
from surefoot.extraction.label_matching import best_label
from surefoot.extraction.values import Notation

Json = dict[str, Any]
Record = Mapping[str, str]

_DEEPEST_REFERENCE = 20


def json_schema(schema: Any) -> Json:
    """Returns the schema as a JSON Schema. Raises `UsageError` if it cannot be used."""
    if not isinstance(schema, dict):
        try:
            if not isinstance(schema, str | list | int | float):
                return TypeAdapter(schema).json_schema()
        except (PydanticUserError, TypeError, NameError) as error:
            raise UsageError(f"the schema cannot be used: {str(error).splitlines()[0]}") from None
        raise UsageError(f"the schema must be a JSON Schema object or a type, not {clip(repr(schema), 60)}")
    from jsonschema import SchemaError, validators

    _refuse_if_too_large(schema)
    try:
        validators.validator_for(schema).check_schema(schema)
    except SchemaError as error:
        raise UsageError(f"the schema is not a valid JSON Schema: at {error.json_path}, {error.message}") from None
    if not schema.keys() & {"type", "properties", "items", "$ref", "anyOf", "oneOf", "allOf", "enum"}:
        raise UsageError('the schema describes nothing: a JSON Schema has a "type", such as "array" or "object"')
    _check_references(schema, schema)
    return schema


def _refuse_if_too_large(schema: Json) -> None:
    level: list[Any] = [schema]
    for _ in range(limits.SCHEMA_DEPTH):
        inside = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = list({id(each): each for parts in inside for each in parts}.values())
    if level:
        raise UsageError(f"the schema is nested deeper than the limit of {limits.SCHEMA_DEPTH} levels")
    limits.refuse_past(limits.SCHEMA_BYTES, len(repr(schema)), "the schema")


def _check_references(part: Any, root: Json) -> None:
    if isinstance(part, dict) and isinstance(part.get("$ref"), str):
        _resolved(part, root)
    for each in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        _check_references(each, root)


def _resolved(part: Any, root: Json) -> Json:
    for _ in range(_DEEPEST_REFERENCE):
        if not isinstance(part, dict) or "$ref" not in part:
            return part if isinstance(part, dict) else {}
        reference, part = part["$ref"], root
        try:
            start, *path = reference.split("/")
            for name in path if start == "#" else [reference]:
                part = part[name.replace("~1", "/").replace("~0", "~")]
        except (KeyError, TypeError):
            raise UsageError(f"the schema refers to {reference}, which is not in it") from None
    raise UsageError("the schema's references go round in a circle")


def validated(data: Any, schema: Any) -> Any:
    """Returns JSON data as the schema's own type. Raises `Unfit` if it does not conform."""
    if not isinstance(schema, dict):
        try:
            return TypeAdapter(schema).validate_json(json.dumps(data))
        except ValidationError as error:
            raise Unfit(f"the data does not fit the schema: {clip(explain(error), 300)}") from None
    from jsonschema import exceptions, validators

    if fault := exceptions.best_match(validators.validator_for(schema)(schema).iter_errors(data)):
        raise Unfit(f"the data does not fit the schema: at {fault.json_path}, {clip(fault.message, 200)}")
    return data


class Shape:
    """Wraps one part of a schema, with its references resolved and its `anyOf`, `oneOf` and `allOf` merged."""

    def __init__(self, part: Any, root: Json | None = None, notation: Notation | None = None) -> None:
        self._notation = notation or Notation()
        self._root = root = root or part
        part = _resolved(part, root)
        choices = [_resolved(each, root) for key in ("anyOf", "oneOf", "allOf") for each in part.get(key, ())]
        self._part: Json = {key: value for each in (*reversed(choices), part) for key, value in each.items()}
        stated = [each.get("type", ()) for each in (part, *choices)]
        self.types: set[str] = {kind for each in stated for kind in ([each] if isinstance(each, str) else each)}

    @property
    def description(self) -> str:
        return str(self._part.get("description", ""))

    @property
    def is_list(self) -> bool:
        return "array" in self.types or "items" in self._part

    @property
    def item(self) -> Shape:
        return Shape(self._part.get("items", {}), self._root, self._notation)

    @property
    def properties(self) -> dict[str, Shape]:
        return {
            name: Shape(each, self._root, self._notation) for name, each in self._part.get("properties", {}).items()
        }

    @property
    def row_shape(self) -> Shape | None:
        """Returns the shape of one row, if this is a list or an object that wraps one list."""
        lists = [self] if self.is_list else [each for each in self.properties.values() if each.is_list]
        return lists[0].item if len(lists) == 1 and (self.is_list or lists[0].item.properties) else None

    def fit(self, rows: Sequence[Record], facts: Record, context: str = "") -> Any:
        """Returns JSON data of this shape. A list is made of the rows, and an object of the facts."""
        if self.is_list:
            return self.item._each(rows, context)
        if not self.row_shape:
            return self._each([facts], context)[0]
        lists = {name: each.fit(rows, {}, context) for name, each in self.properties.items() if each.is_list}
        return self._each([facts], context, without=set(lists))[0] | lists

    def fit_loosely(self, records: Sequence[Record], remarks: list[str]) -> list[Json]:
        """Converts rows whose keys are the properties.

        A missing value is None, and a column that does not convert stays text.
        """
        columns = {}
        for name, shape in self.properties.items():
            texts = [each[name] for each in records]
            try:
                columns[name] = [
                    value if text else None for text, value in zip(texts, shape._column(name, texts), strict=True)
                ]
            except Unfit as unfit:
                columns[name] = [each or None for each in texts]
                remarks.append(f"{unfit}, so that column is left as text")
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _each(self, records: Sequence[Record], context: str, without: Collection[str] = ()) -> list[Any]:
        labels = list(dict.fromkeys(label for record in records for label in record))
        if not records or not (self.properties or self.types - {"object"}):
            return [dict(each) for each in records]
        if not self.properties:
            if len(labels) != 1:
                raise Unfit(f"the schema takes one value where the page has {len(labels)}: {', '.join(labels[:12])}")
            return self._column(labels[0], [each[labels[0]] for each in records])
        fitted: list[Json] = [{} for _ in records]
        for name, label in self.labels_for(labels, context, without).items():
            shape = self.properties[name]
            column = shape._column(name, [each.get(label, "") for each in records])
            for record, value in zip(fitted, column, strict=True):
                if value is not None or name in self._part.get("required", ()) or "null" in shape.types:
                    record[name] = value
        return fitted

    def labels_for(self, labels: list[str], context: str, without: Collection[str] = ()) -> dict[str, str]:
        """Maps each property to one of the page's labels. Raises `Unfit` if a required one has none."""
        wanted = {name: shape for name, shape in self.properties.items() if name not in without}
        found = {name: label for name, shape in wanted.items() if (label := shape._label(name, labels, context))}
        needed = self._part.get("required", ()) if found or without else wanted
        if missing := [name for name in wanted if name in needed and name not in found]:
            has = ", ".join(labels[:12]) or "no labels"
            raise Unfit(f'nothing on the page is clearly "{missing[0]}"; it has {has}')
        return found

    def _label(self, name: str, labels: list[str], context: str) -> str | None:
        said = (spaced(name), spaced(name).removeprefix("is ").removeprefix("has "))
        names = (*said, self._part.get("title", ""), self._part.get("description", ""))
        return name if name in labels else next(filter(None, (best_label(n, labels, context) for n in names)), None)

    def _column(self, name: str, texts: list[str]) -> list[Any]:
        notation = replace(self._notation, column=texts)
        column = []
        for text in texts:
            value = self._value(text, notation)
            if value is None and not values.is_blank(text):
                kind = self._part.get("format") or " or ".join(sorted(self.types - {"null"})) or "one of its choices"
                raise Unfit(f'{name}: "{clip(text, 60)}" cannot be read with certainty as {kind}')
            column.append(value)
        return column

    def _value(self, text: str, notation: Notation) -> Any:
        if "enum" in self._part:
            return next((each for each in self._part["enum"] if words(str(each)) == words(text)), None)
        if self.is_list:
            items = [self.item._value(each.strip(), notation) for each in text.split(", ") if each.strip()]
            return None if None in items else items
        if self.types & {"number", "integer"} and (number := notation.number(text)) is not None:
            whole = number == number.to_integral_value()
            return float(number) if "number" in self.types else int(number) if whole else None
        if "boolean" in self.types and (truth := values.read_truth(text)) is not None:
            return truth
        if self.types and "string" not in self.types:
            return None
        match self._part.get("format"):
            case "date":
                return (day := notation.day(text)) and day.isoformat()
            case "date-time":
                return (moment := notation.moment(text)) and moment.isoformat()
            case "time":
                return (clock := read_time(text)) and clock.isoformat()
        return None if not text and "null" in self.types else text
