"""Guards enforce the user's rules. The driver asks them about every step and request, and any of them may refuse."""
