"""Holds every weight by which `find` ranks the elements that a query, such as "Edit in Bob's row", may mean.

A match's confidence, from 0 to 1, is the weight of the name that matched, times how much of it the query covers, times
a factor for each other word of the query, times the penalties for the element's state.
"""

# These are thresholds on the confidence.
LIKELY = 0.6
"""`find` lists a match at this confidence."""
SURE = 0.7
"""A check counts an element as present at this confidence."""
NEAR_TIE = 0.03
"""Matches that differ by less are counted together for an ordinal such as "second"."""
WORTH_LISTING = 0.2

# These depend on which of an element's names matched.
GUESSED_NAME = 0.97
TRIMMED_NAME = 0.96
"""The name matched without its count or keyboard shortcut."""
SHOWN_BESIDE_NAME = 0.95
"""A caption, placeholder, tooltip, or one text of a card matched."""
ICON_OR_CHOICE = 0.9  # its icon, or a dropdown's current choice
PURPOSE = 0.85
"""A field's type, its form's button, or a name remembered from an earlier run matched."""
IDENTIFIER = 0.8  # its name, id or data-testid attribute

# These score the agreement of two words.
SAME_STEM = 0.95
SYNONYM = 0.88
NEAR_SPELLING = 0.8

# These score how much of a name the query covers.
OTHER_CASE = 0.965  # all of it, but in another letter case
PART_OF_NAME = 0.66
REST_OF_NAME = 0.3
"""This is added to `PART_OF_NAME` in proportion to the share of the name that is in the query."""
START_OF_LONG_NAME = 0.75
"""The first words of a long name count for this share, since the rest is usually help text."""
OMITTED_FILLER = 0.01  # subtracted for each word such as "the" that the query leaves out
QUOTED = 0.035  # added if the query has the name in quotes

# These apply when the query has no name in it, as in "the first result", "the button" and "this".
ONE_OF_THE_RESULTS = 0.9
KIND_ALONE = 0.76
POINTED_AT = 0.9

# These score a query word that is not in the name, by where else it is found.
CLOSE_BY = 0.98  # in the element's parent; this decays with each ancestor, down to `DISTANT`
DECAY_PER_ANCESTOR = 0.03
DISTANT = 0.85
OTHER_COLUMN = 0.95
HEADING = 0.93
VALUE_OR_TITLE = 0.9  # in the element's value or the page's title
PART_OF_A_CELL = 0.95
"""A row with a cell that the query names in full beats one whose cell only contains the words."""
VAGUE_PLACE = 0.94  # nowhere, but pages seldom print such a word, as with "sidebar"
UNEXPLAINED = 0.55  # nowhere
LIKE_KIND = 0.93
"""The query asked for a similar kind, such as a button for a link."""
TOGGLE_OF_OTHER_KIND = 0.88
OTHER_KIND = 0.7

# These are penalties for an element's state.
DISABLED = 0.96
SHOWN_ON_HOVER = 0.95
INERT = 0.85  # it is not interactive
CONTAINER = 0.8  # it is not interactive, and holds other elements
BEHIND_A_DIALOG = 0.8

# `likelihood.py` uses these to guess the next target from a whole goal.
MATCHED_NEARBY = 0.6
MIN_SHARE = 0.01
