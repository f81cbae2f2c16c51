"""Goals that ask for a fact or for data."""
