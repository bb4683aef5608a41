"""Bringing one table into the terms of another, or of a map."""
