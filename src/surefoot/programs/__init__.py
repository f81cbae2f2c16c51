"""This package runs programs: short pieces of sandboxed Python that work a page by calling Surefoot's actions.

`source` checks a program, `translation` rewrites it for the `sandbox`, and `interpreter` carries out its calls.
"""
