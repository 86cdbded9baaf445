"""One handler for each contract method: the module is its `group`, the function its name in snake case."""
