"""Finding the best map, and comparing two."""
