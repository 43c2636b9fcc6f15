"""The report and the files that are written from it."""
