"""What may be written, what was, and whether the run that wrote it is done: the gate, the ledger and the verdict."""
