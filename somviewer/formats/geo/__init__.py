"""Files of fields and rasters. Their libraries come with the extra `geo`."""
