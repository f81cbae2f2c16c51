"""The plain data types and errors that every room shares. Nothing here does any I/O on a page."""
