"""From a page to data. Pure functions over a snapshot."""
