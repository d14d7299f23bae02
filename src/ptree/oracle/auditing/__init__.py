"""Checking a given tree against a contract, and reporting what is wrong and why."""
