"""Making a recipe of a run: of the programs that a model wrote, or else of the steps that were taken."""
