"""Reading: an address or a file in, a `Page` out."""
