"""What the user has open, without Qt: data, maps, the selection and undo."""
