"""The Segments task: which groups are there, and what sets them apart?"""
