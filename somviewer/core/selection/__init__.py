"""Finding the best of many maps."""
