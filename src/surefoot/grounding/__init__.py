"""From words to ranked elements. Pure functions over a snapshot."""
