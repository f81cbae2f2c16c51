"""Reads a page into a snapshot, which is a tree of elements, and derives the text view, its diffs and messages from it."""
