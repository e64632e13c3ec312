"""Readers of the text that people write: dates, lengths, zones, cron lines.

Most patterns are left as text, for `re` to compile when it first meets them. A DAG needs few, and compiling
them all would be a third of the import.
"""
