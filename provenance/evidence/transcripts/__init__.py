"""Transcripts of agents: the commands that they ran and the code that they wrote."""
