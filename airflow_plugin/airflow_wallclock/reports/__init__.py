"""What the command and the page show, as plain data."""
