"""Recipes: a finished run distilled into steps, and the navigator that replays them, checking each target and effect."""
