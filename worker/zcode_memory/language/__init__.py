"""Words: how text is split into terms, and how common each term is."""
