"""Goals that state an outcome and leave the steps to be worked out."""
