"""Python source, followed through its syntax tree and never run."""
