"""The numerics, on numpy and scipy alone: no Qt and no files."""
