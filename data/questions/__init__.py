"""Rows of logical forms and questions."""
