"""The playground and its lessons, without Qt."""
