"""Pictures as plain data, and drawing them on any device. Nothing here is a widget."""
