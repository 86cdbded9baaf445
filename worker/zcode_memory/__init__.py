"""Project memory for the DeepSeek Harness coding agent, in ZCode's format."""

__version__ = "1.3.0"
