"""The manual. It is a package, `somviewer.manual`, so that Help works offline."""
