"""Logs, transcripts and code as cited facts. Nothing here passes judgement."""
