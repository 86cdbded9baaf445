"""Literal search and ranked recall."""
