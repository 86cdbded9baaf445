"""Finding credentials in a text, and keeping them from the model."""
