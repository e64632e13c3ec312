"""A schedule, and what moved its runs, in English."""
