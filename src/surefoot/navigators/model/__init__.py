"""A language model as a navigator: a tool loop, or for a small model a choice among grounded steps."""
