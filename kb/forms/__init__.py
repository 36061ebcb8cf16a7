"""Logical forms: their tree, and the notations that are read into it."""
