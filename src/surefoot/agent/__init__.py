"""A run: the crew of navigators, the hand-over between them, verification and the result."""
