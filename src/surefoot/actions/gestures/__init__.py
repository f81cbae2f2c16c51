"""The built-in actions that work a page, one gesture each."""
