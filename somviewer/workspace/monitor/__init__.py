"""What the Monitor task computes from a request, and following a file."""
