"""Finding Python solutions whose identifiers were renamed. docs/matching.md explains the method."""
