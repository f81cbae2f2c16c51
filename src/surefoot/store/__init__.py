"""The store is the database that lasts between runs. It holds their journals, changes, recipes and memories.

Get it from `opening.open_store`, which delays the slow import of SQLAlchemy until it is needed.
"""
