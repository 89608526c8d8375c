"""One module for each provider, named as in `CITELODE_PROVIDERS`, with its declaration in `PROVIDER`."""
