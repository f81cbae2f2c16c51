"""This package decides, without a browser, which addresses may be reached, where secrets may go, and what a request means."""
