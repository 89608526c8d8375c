"""The configuration, read from the environment once and then passed down."""

from citelode.settings.model import Settings

__all__ = ["Settings"]
