"""Running the overlap search over files: chunks on threads, shards on an executor, results in order."""
