"""This package has a language model write a program for a goal. Start reading at `navigator`, and then `loop`."""
