"""Putting forms into English, with no model."""
