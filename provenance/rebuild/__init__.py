"""From a manifest's sources to a corpus, its ledger and its lock."""
