"""What the commands do for facts."""
