"""Reading, indexing and searching the user's documents."""
