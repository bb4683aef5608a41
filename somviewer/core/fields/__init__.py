"""Rows that are pictures or weather maps, their anomalies, and how the units follow each other in time."""
