"""Requests to sites: redirects, robots.txt, and the turns of each host."""

REQUESTS_FOR_EACH_HOST = 4
