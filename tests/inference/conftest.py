import pytest

from citelode import Settings
from citelode.inference.models import Models


@pytest.fixture
def models():
    """The default models, loaded."""
    models = Models(Settings.from_environment())
    for loader in models.loaders(english=False):
        loader.wait()
        assert loader.ready, loader.problem
    yield models
