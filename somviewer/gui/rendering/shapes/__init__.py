"""Drawing rows and units that are pictures or weather maps."""
