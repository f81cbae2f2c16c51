"""This package calls language models and embeds text. Its libraries are slow to import, so it is loaded on first use."""
