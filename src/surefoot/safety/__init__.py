"""This package controls and records a run's writes, which are the requests that may change a site's data.

The gate decides whether a write may be sent, the ledger records each one and its response, and the verdict decides from
the ledger whether the run is done.
"""
