"""Import: a plan, one step that applies it, and undo."""
