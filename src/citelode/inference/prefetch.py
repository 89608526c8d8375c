"""Fetch every model that the settings name, for an image or a machine with no network.

Run it as `python -m citelode.inference.prefetch`. It fails if a model cannot be loaded.
"""

import sys

from citelode.errors import SettingsError
from citelode.inference.models import Models
from citelode.settings import Settings


def prefetch(settings: Settings) -> bool:
    """Whether all are ready. A loader logs why one is not."""
    loaders = Models(settings).loaders(english=False)
    for loader in loaders:
        loader.start()
    for loader in loaders:
        loader.wait()
    return all(loader.ready for loader in loaders)


if __name__ == "__main__":
    try:
        sys.exit(0 if prefetch(Settings.from_environment()) else 1)
    except SettingsError as error:
        sys.exit(str(error))
