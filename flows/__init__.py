"""Prefect flows and the `flow` command."""
