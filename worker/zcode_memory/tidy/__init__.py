"""Finding twins and dead links, and merging notes with the model's help."""
