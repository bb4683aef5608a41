"""GeoTIFF files, pictures and arrays of bands: one row per pixel."""
