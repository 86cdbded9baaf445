"""dsh itself: finding it, and installing the bridge into its profiles."""
