"""Tables, and the recipe that turns their columns into a map's features."""
