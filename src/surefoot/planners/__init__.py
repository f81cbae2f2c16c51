"""This package turns a goal into a program: `steps` compiles plain steps, and `model` asks a language model."""
