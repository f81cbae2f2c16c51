"""Converts the result of an MCP tool to one text, and saves its binary parts as downloads."""

from __future__ import annotations

import base64
import json
import mimetypes
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from surefoot.browser.window import Window

if TYPE_CHECKING:
    from mcp.types import CallToolResult, ContentBlock


def as_text(result: CallToolResult, tool: str, window: Window) -> str:
    """Returns the blocks in order, and then the structured content unless they repeat it."""
    texts = [_text_of(each, tool, window) for each in result.content]
    values, structured = [*map(_parsed, texts)], result.structured_content
    wrapped = ({"result": each} for each in (texts, values, *texts, *values))  # how SDKs wrap a non-object
    if structured is not None and not (texts and structured in (*values, *wrapped)):
        texts.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(texts)


def _text_of(block: ContentBlock, tool: str, window: Window) -> str:
    from mcp.types import TextResourceContents

    if block.type == "text":
        return block.text
    if block.type == "resource_link":
        return f"[{block.title or block.name}]({block.uri}) {block.description or ''}".strip()
    if block.type != "resource":
        return _download(block.data, tool, block.mime_type, window)
    resource = block.resource
    if isinstance(resource, TextResourceContents):
        return f"{resource.uri}:\n{resource.text}"
    return _download(resource.blob, PurePosixPath(urlsplit(resource.uri).path).name or tool, resource.mime_type, window)


def _download(encoded: str, name: str, media_type: str | None, window: Window) -> str:
    suffix = "" if PurePosixPath(name).suffix else mimetypes.guess_extension(media_type or "") or ""
    path = window.place_for(name + suffix)
    path.write_bytes(base64.b64decode(encoded))
    window.downloads.append(path)
    return f"downloaded {path.name}"


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
