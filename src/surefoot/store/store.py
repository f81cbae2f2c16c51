"""The store: a database, and the kinds of thing that it keeps."""

from surefoot.store.changes import Changes
from surefoot.store.chores import Chores
from surefoot.store.database import Database
from surefoot.store.memory_table import Memories
from surefoot.store.recipes import Recipes
from surefoot.store.runs import Runs


class Store(Database):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.runs = Runs(self)
        self.memories = Memories(self)
        self.recipes = Recipes(self)
        self.changes = Changes(self)
        self.chores = Chores(self)
