"""This package makes a recipe from a finished run: from its program, its plain steps or its recorded steps."""
