"""The local embedding model: getting it, and running it in a process of its own."""
