"""Views: data in, picture out. Each knows only the workspace."""
