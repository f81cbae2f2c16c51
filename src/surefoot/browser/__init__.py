"""The only room that imports Playwright or speaks CDP: launch, tabs, frames, input, network, settling."""
