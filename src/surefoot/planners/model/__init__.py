"""A language model as a navigator: it writes programs, or for a small model a choice among grounded steps."""
