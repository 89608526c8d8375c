"""Get a model onto the disk: one download and one conversion, however many processes want it."""

import shutil
import subprocess
import sys
import uuid
from pathlib import Path

from filelock import FileLock

from citelode.errors import ModelError
from citelode.inference.download import download
from citelode.inference.files import SOURCE_FILES, HubModel, ModelFiles, Task
from citelode.settings import Settings

_CONVERSION_SECONDS = 600  # it takes under ten on a laptop


def prepare(files: ModelFiles, settings: Settings, *, replace: bool = False) -> None:
    """Download and convert a model. The result appears at once and whole, or not at all.

    With `replace`, a conversion that exists is made again. It is kept until the new one is in hand.
    """
    if files.source is None:
        return
    folder = files.graph.parent
    work = folder.with_name(f"{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if files.present and not replace:  # another process did it while this one waited
                return
            work.mkdir(exist_ok=True)
            if isinstance(files.source, HubModel):
                # A download that fails stays in `work`, and the next attempt resumes it.
                source = download(files.source, SOURCE_FILES[files.task], work, settings)
            else:
                source = files.source
            try:
                converted = _convert(files.task, source, work)
                shutil.rmtree(folder, ignore_errors=True)
                converted.rename(folder)
            finally:
                shutil.rmtree(work, ignore_errors=True)
    except OSError as error:
        raise ModelError(
            f"{folder.parent} cannot be written ({error.strerror or error})",
            advice="Set CITELODE_MODEL_DIR to a folder that can",
            kind="disk",
        ) from error


def _convert(task: Task, source: Path, work: Path) -> Path:
    # A fresh name, since the converter of a process that was killed may still be writing under an earlier one.
    # Not `mkdtemp`: on Windows, what is made under a private folder stays private after it is renamed.
    target = work / uuid.uuid4().hex
    target.mkdir()
    # -P keeps the working directory, which may be anyone's project, out of the module path.
    command = [sys.executable, "-P", "-m", "citelode.inference.export", task, str(source), str(target)]
    try:
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_CONVERSION_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise ModelError(f"its conversion took over {_CONVERSION_SECONDS} s", kind="timeout") from None
    if result.returncode:
        lines = result.stderr.decode(errors="replace").strip().splitlines()
        raise ModelError(lines[-1] if lines else f"its conversion ended with status {result.returncode}")
    return target
