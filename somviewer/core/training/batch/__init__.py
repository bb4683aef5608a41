"""Batch training: each epoch sums the rows by BMU, and smooths those sums over the grid."""
