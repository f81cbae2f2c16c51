"""Many runs: a goal for each row of a sheet, on a durable queue that one process or many machines work through."""
