"""The health check in the window, and the next steps that it offers."""
