"""From a page to a snapshot, and from snapshots to what a reader needs: the view, the change, the messages."""
