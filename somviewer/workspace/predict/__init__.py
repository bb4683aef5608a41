"""What the Predict task shows and changes."""
