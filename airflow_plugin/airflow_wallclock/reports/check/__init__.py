"""Which DAGs will surprise their owners. `run.check_files` is the way in."""
