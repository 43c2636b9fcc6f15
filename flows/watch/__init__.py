"""Standing jobs: a watch file, its schedules, and what changed from one run to the next."""
