"""Following a process on a map: trajectory, timeline and alarms."""
