"""The registry of actions, the actions themselves, and `Driver.do`, the one function that they all pass through."""
