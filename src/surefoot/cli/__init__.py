"""The commands. Importing this room loads nothing heavy."""
