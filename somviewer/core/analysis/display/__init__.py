"""What the views of single rows and of codebook vectors draw."""
