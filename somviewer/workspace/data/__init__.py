"""What the Data task shows and changes."""
