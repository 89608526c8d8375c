"""Processes that take jobs, have limits, can be killed, and give back all their memory when they end."""
