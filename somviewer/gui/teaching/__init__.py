"""The Learn menu: the playground, its lessons and the colour demonstration."""
