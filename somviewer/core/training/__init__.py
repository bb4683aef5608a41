"""Training: one module per algorithm, each a generator of snapshots."""
