"""somviewer's own .som.h5 files."""
