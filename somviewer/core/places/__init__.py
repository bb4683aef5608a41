"""Rows that have a place: the pixels of a raster, and sites with coordinates."""
