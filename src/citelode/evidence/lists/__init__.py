"""Answers that a ranking cannot give: all the entries of a list, or the subsections of a chapter."""
