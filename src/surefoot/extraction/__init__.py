"""From a page to data: rows, labelled facts, text and Markdown. Nothing here acts on a page or writes a file."""
