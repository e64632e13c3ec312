"""Readers of the text that people write: dates, lengths, zones, cron lines."""
