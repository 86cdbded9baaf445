"""Ranking memories for a question, and choosing those that a prompt is given."""
