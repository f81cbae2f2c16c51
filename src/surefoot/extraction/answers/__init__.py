"""Answering a question from a page with no model.

One rule keeps it honest: every word of the question that means something must be accounted for by the page, as a
label, a value, a heading or a unit. If one is left over, there is no answer.
"""
