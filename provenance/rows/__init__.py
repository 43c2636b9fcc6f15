"""Any data file as chunks of rows, each with its text and its position."""
