"""Learning from what the user typed, after a turn."""
