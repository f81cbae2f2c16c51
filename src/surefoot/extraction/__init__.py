"""From a page to data: rows, labelled facts, text and Markdown. Pure functions over a snapshot, and files to keep them in."""
