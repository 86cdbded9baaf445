"""Use cases, on typed values."""
