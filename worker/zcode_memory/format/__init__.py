"""The rules of the memory format. Nothing here touches the disk."""
