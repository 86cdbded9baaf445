"""Finding what is wrong in a project, and repairing what can be repaired without losing a word."""
