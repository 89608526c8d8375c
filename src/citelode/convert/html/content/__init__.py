"""Tell a page's main content from its boilerplate.

Boosted decision trees give each block a probability of being main content, from its text, its markup and its place.
Blocks are kept for as long as the expected F1 of the whole rises. Rules then mend what a reader would miss or mind.
"""
