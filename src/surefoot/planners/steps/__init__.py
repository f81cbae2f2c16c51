"""Plain steps: a small language that is compiled to a program with no model. docs/goals.md is its manual."""
