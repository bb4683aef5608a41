"""The views, dialogs and commands for rows with a shape, and for rows in time."""
