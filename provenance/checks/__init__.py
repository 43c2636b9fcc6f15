"""Claims, facts and the policy as check records. Nothing here reads a file."""
