"""Drawing single rows on a map: their names, points, journeys and codes."""
