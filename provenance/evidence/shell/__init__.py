"""Shell scripts and command lines, read without running them."""
