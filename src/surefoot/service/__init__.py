"""`surefoot serve`: a folder of recipes, run on schedules and on request, with approvals, alerts, an API and pages.

A request for a run becomes a *job* (`jobs`), which `queue` hands to a `runner` in this process or in a worker. Each
stretch of work on a job is a *turn*. A job that needs a person ends its turn and waits, and their answer starts the next.
"""
