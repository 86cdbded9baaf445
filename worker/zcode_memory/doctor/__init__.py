"""Finding what is wrong in a project, and working out what can be repaired without losing a word."""
