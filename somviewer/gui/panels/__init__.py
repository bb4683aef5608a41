"""Panels that several tasks show."""
