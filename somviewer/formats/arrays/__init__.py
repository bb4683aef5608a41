"""Files of bare arrays, and reading a stored matrix in chunks."""
