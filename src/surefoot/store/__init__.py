"""What lasts between runs: their journals, the recipes learned from them, and memory.

`opening.open_store` is the way in. The other modules import SQLAlchemy, which is slow, so they are loaded by it.
"""
