"""Checks that a downloaded file's content fits its extension.

A site that refuses a download often sends a login page or an error message under the file's name.
"""

from __future__ import annotations

import codecs
import html
import re
from pathlib import Path

from surefoot.core.text import clip

PAGES = (".html", ".htm", ".xhtml")

_BYTES_READ = 256_000
_BINARY = re.compile(r"\.(xlsx|xlsm|docx|pptx|od[tsp]|epub|zip|t?gz|7z|rar|tar|png|jpe?g|gif|webp|tiff?|mp[34]|wav)")
_MAY_HOLD_HTML = (*PAGES, ".xls", ".doc", ".md", ".mht", ".mhtml", ".php", ".vue")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_PAGE = re.compile(
    r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(!doctype html|html|head|body|script|meta|div|p|br|h[1-6])[\s/>]", re.I | re.S
)
_PASSWORD_INPUT = re.compile(r"""<input\b[^<>]*\btype\s*=\s*["']?password""", re.I)
_MARKUP = re.compile(r"<(script|style|title)\b.*?(</\1>|$)|<[^<>]*>", re.I | re.S)


def mismatch(path: Path) -> str:
    """Describes what the file really is, quoting the start of its text. Returns "" if its content fits its extension."""
    text, suffix = _read_start(path), path.suffix.lower()
    if suffix == ".pdf" and "%PDF-" in text[:1024]:
        return ""
    is_a_page = bool(_PAGE.match(text)) and not (suffix == ".xml" and not re.search("<html", text[:1024], re.I))
    if is_a_page and _PASSWORD_INPUT.search(text):
        return f"a login page{_quoted(text)}"
    if is_a_page:  # Old applications export a table as HTML, and call it .xls.
        fits = suffix in _MAY_HOLD_HTML and (suffix != ".xls" or _is_a_sheet(text))
        return "" if fits else f"a web page{_quoted(text)}"
    if suffix == ".pdf" or _BINARY.fullmatch(suffix):
        if not _CONTROL.search(text):
            return f"text{_quoted(text)}" if text else "an empty file"
        return "another kind of file" if suffix == ".pdf" else ""
    return f"a notice{_quoted(text)}" if _is_error_message(text, suffix) else ""


def describe_as_page(path: Path) -> str:
    """Describes a file that is a web page, as `mismatch` would."""
    return f"a web page{_quoted(_read_start(path))}" if path.is_file() else "a web page"


def _read_start(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(_BYTES_READ)
    is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return start.decode("utf-16" if is_utf16 else "utf-8-sig", "replace").strip()


def _is_a_sheet(page: str) -> bool:
    return bool(re.search(r"<table\b", page, re.I)) and not re.search(r"<form\b", page, re.I)


def _is_error_message(text: str, suffix: str) -> bool:
    """Returns whether a data file holds only a message. A table is never JSON or one cell; other formats have known openings."""
    if suffix in (".csv", ".tsv", ".xls") and not _CONTROL.search(text):
        is_xml = text.startswith("<?xml")
        return suffix != ".xls" if is_xml else bool(re.fullmatch(r'\{\s*".*\}|[^,;\t|\r\n]+', text, re.S))
    opening = {".json": ("{", "[", '"'), ".xml": ("<",), ".ics": ("BEGIN:",), ".vcf": ("BEGIN:",)}.get(suffix)
    return bool(opening and not text.upper().startswith(opening))


def _quoted(text: str) -> str:
    visible = " ".join(html.unescape(_MARKUP.sub(" ", text)).split())
    return visible and f' that says "{clip(visible, 160)}"'
