"""Carries out one run: gives its goal to a recipe, the plain-step compiler or a model, journals it, and checks the result."""
