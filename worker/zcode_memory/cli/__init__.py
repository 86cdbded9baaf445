"""The command line, a thin layer on the contract methods."""
