"""The ledger, and all that writes it: changes, their undo, and erasing."""
