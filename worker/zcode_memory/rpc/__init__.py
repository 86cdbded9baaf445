"""JSON-RPC over stdio: framing and scheduling."""
