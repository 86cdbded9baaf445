"""The contract, the types generated from it, and dispatch to handlers that only translate."""
