"""What programs call: `run`, `Browser` and `Page`."""
