"""Rows of facts, and the relations that they are about."""
