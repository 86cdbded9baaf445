"""JSON-RPC over stdio: framing, validation, dispatch and scheduling."""
