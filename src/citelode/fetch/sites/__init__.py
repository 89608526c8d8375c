"""Read threads through the official APIs of their sites. A reader does no I/O: `sender.py` sends its requests."""
