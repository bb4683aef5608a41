"""A map as a codebook on a graph, and its measures."""
