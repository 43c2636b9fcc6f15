"""A mutation fuzzer for the parsers that this project wrote: `python -m tests.fuzz TARGET --minutes 10`."""
