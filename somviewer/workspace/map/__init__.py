"""What the Map task computes from a request."""
