"""The navigator that needs no model: it reads the goal against the page, one clause at a time."""
