"""Every number by which `find` ranks elements. A match's confidence is a product of these, from 0 to 1."""

# What a confidence is enough for.
LIKELY = 0.6
"""To be listed as a match."""
SURE = 0.7
"""To count as there, for a check."""
NEAR_TIE = 0.03
"""Matches that differ by less are counted together, for a word such as second."""
WORTH_LISTING = 0.2

# Which of an element's names was matched.
GUESSED_NAME = 0.97
TRIMMED_NAME = 0.96
"""Without its count or its shortcut."""
SHOWN_BESIDE_NAME = 0.95
"""A caption, placeholder or tooltip, or one text of a card."""
PICTURE_OR_CHOICE = 0.9
PURPOSE = 0.85
"""A field's type, the button that it belongs to, or what it was called on an earlier run."""
IDENTIFIER = 0.8

# How one word agrees with another.
SAME_STEM = 0.95
SYNONYM = 0.88
NEAR_SPELLING = 0.8

# How the words cover a name.
OTHER_CASE = 0.965
PART_OF_NAME = 0.66
REST_OF_NAME = 0.3
"""Added in proportion to how much of the name was said."""
MOST_OF_NAME = 0.85
START_OF_LONG_NAME = 0.75
"""The share that the first words of a long name count for: the rest is usually help text run on."""
UNSAID_FILLER = 0.01
QUOTED = 0.035

# When no name was said.
ONE_OF_THE_RESULTS = 0.9
KIND_ALONE = 0.76
POINTED_AT = 0.9

# How a word that the name left over is explained.
CLOSE_BY = 0.98
A_STEP_OUT = 0.03
FAR_OUT = 0.85
OTHER_COLUMN = 0.95
HEADING = 0.93
VALUE_OR_TITLE = 0.9
PART_OF_A_CELL = 0.95
"""A row that the words name whole beats one whose name only holds them."""
VAGUE_PLACE = 0.94
UNEXPLAINED = 0.55
LIKE_KIND = 0.93
"""A link that was called a button."""
TOGGLE_OF_OTHER_KIND = 0.88
OTHER_KIND = 0.7

# What sort of element it is.
DISABLED = 0.96
SHOWN_ON_HOVER = 0.95
INERT = 0.85
CONTAINER = 0.8
BEHIND_A_DIALOG = 0.8

# Guessing the next target from a whole goal.
SAID_NEARBY = 0.6
LEAST_CHANCE = 0.01
