"""Local files and folders. Nothing else in `fetch` opens a path that a caller gave."""
