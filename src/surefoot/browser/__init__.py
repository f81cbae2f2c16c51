"""This package drives the browser: launch, tabs, frames, input and network. No other imports Playwright or speaks CDP."""
