"""The rules of MEMORY.md: reading, editing and merging it."""
