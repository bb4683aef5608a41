"""The Predict task."""
