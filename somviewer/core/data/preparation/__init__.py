"""How columns and rows are prepared for a map: the steps, and how they are chosen and fitted."""
