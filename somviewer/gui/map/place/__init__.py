"""The place view: each pixel or site on the ground, beside the map."""
