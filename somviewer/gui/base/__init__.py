"""What every part of the window builds on: the session, jobs, commands, panels and the theme."""
