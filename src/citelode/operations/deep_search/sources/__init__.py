"""The sources of candidates: a search, a site, named addresses and folders. `source.py` says what one must do."""
