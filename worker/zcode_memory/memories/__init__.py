"""What can be done with one memory: read, search, save, rename, move, restore and erase."""
