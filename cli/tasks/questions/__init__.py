"""What the commands do for questions."""
