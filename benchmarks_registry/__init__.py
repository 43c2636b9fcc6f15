"""Benchmark entries, and the code that lists, fetches and pins them."""
