"""Reaching a model through litellm."""
