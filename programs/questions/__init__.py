"""From a logical form to a question."""
