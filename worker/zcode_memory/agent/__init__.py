"""What the agent has of memory: the opening context, its tools, and the hooks on dsh's file tools."""
