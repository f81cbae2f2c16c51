"""Implements the `surefoot` command. Slow imports are made inside functions, so that each subcommand starts quickly."""
