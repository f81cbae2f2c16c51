"""Shows a run to a person: on the live page of `--watch` while it goes, and in a report afterwards."""
