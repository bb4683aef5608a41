"""The computations behind the playground and the colour demonstration."""
