"""From a subject and a relation to facts."""
