"""Which DAG starts when, for the page."""
