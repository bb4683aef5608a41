"""Predicting columns that the map is not trained on, and scoring those predictions."""
