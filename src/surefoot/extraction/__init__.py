"""Turns a snapshot of a page into data: rows, labelled facts, text and Markdown. Nothing here acts on a page."""
