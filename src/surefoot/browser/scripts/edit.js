// Text in fields and editors: where the caret is, and what is selected.
