"""Following a process with a map: alarm limits, alarms and trajectories."""
