"""The libraries that a project has installed: finding one, and reading its files as documentation."""
