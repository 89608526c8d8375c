"""Download the English models' files into the folder that is named, at their paths on the Hub.

The tests serve that folder on loopback, so that Windows downloads and converts the models as a new user's does.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download

from citelode import Settings
from citelode.inference.files import SOURCE_FILES, locate
from citelode.inference.models import Models

hub = Path(sys.argv[1])
with tempfile.TemporaryDirectory() as work:
    for loader in Models(Settings()).loaders(english=True):
        model = locate(loader.task, loader.name, hub).source
        for name in SOURCE_FILES[loader.task]:
            target = hub / model.repository / "resolve" / model.revision / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(hf_hub_download(model.repository, name, revision=model.revision, local_dir=work), target)
