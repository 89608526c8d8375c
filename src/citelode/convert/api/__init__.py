"""Source code as a reference manual, with an entry for each name. Nothing is imported or run."""
