"""Requests to sites: redirects, robots.txt, and the turns of each host."""
