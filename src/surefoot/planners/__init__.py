"""From a goal to a program: by compiling plain steps, or by asking a model."""
