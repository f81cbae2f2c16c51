"""This package compiles plain steps, such as "open Orders and click Export", to a program. See docs/steps.md."""
