"""The playground's picture, for the screen, animations and figures alike."""
