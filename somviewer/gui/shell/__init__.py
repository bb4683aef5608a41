"""The main window around the tasks."""
