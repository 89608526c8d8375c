"""The HTTP cache: downloads, the pages made from them, and how long each may be reused."""
