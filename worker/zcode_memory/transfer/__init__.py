"""Import's decisions: finding a source, a plan, and the steps that the user's choices make of it."""
