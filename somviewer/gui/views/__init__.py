"""The base classes of views, and the main maps that several tasks show."""
