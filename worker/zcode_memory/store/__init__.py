"""The root on disk: where it is, reading it, writing it, and its history."""
