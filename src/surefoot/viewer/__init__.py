"""A run as a person sees it in a browser: the live page while it goes, and the report afterwards."""
