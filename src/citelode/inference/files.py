"""Where a model's files are, or will be. Nothing here fetches or writes."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from citelode.errors import ModelError

Task = Literal["reranker", "embedder"]

GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "model.safetensors"
POOLING_FILE = "1_Pooling/config.json"
SOURCE_FILES: dict[Task, tuple[str, ...]] = {
    "reranker": (CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE),
    "embedder": (CONFIG_FILE, POOLING_FILE, TOKENIZER_FILE, WEIGHTS_FILE),
}
"""What a conversion reads, smallest first."""

MAX_TOKENS = 256
"""Where a model's input is cut. A chunk with its headings has about half as many."""

PINNED_REVISIONS = {
    "cross-encoder/ms-marco-TinyBERT-L2-v2": "81d1926f67cb8eee2c2be17ca9f793c7c3bd20cc",
    "cross-encoder/ms-marco-MiniLM-L4-v2": "777b2f369bc1c2f850df8bd367ed1654bda4497b",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "cross-encoder/ms-marco-MiniLM-L12-v2": "7b0235231ca2674cb8ca8f022859a6eba2b1c968",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
    "ibm-granite/granite-embedding-97m-multilingual-r2": "d0638e6c9b1f30388df3fd3187951b547c422883",
}

# Part of each converted model's path. Raise it when the export writes a graph that computes something else.
_GRAPH_VERSIONS: dict[Task, int] = {"reranker": 2, "embedder": 1}
_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>[\w.-]+))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class HubModel:
    """A repository on the Hugging Face Hub."""

    repository: str
    revision: str


@dataclass(frozen=True, slots=True)
class ModelFiles:
    """A model's ONNX graph and tokenizer, which may have yet to be made from `source`."""

    task: Task
    graph: Path
    tokenizer: Path
    source: HubModel | Path | None
    """None if the user gave a ready ONNX file, which must never be changed."""

    @property
    def present(self) -> bool:
        return self.graph.is_file() and self.tokenizer.is_file()


def is_local(name: str) -> bool:
    """Whether a setting names a file or folder, and not a model on the Hub."""
    return not _HUB_NAME.fullmatch(name) or Path(name).exists()


def locate(task: Task, name: str, model_dir: Path) -> ModelFiles:
    """The files of the model that a setting names: an ONNX file, a folder, or `owner/model[@revision]`."""
    path = Path(name).expanduser()
    if path.is_file() and path.suffix == ".onnx":
        beside = (path.parent / TOKENIZER_FILE).is_file()
        # Hugging Face repositories keep their graphs in onnx/, and the tokenizer above it.
        return _ready(task, path, path.parent if beside else path.parent.parent)
    if path.is_dir():
        return _in_folder(task, path, model_dir)

    match = _HUB_NAME.fullmatch(name)
    if not match:
        raise ModelError(f"{name} is neither a folder nor a Hugging Face name such as owner/model", kind="not_found")
    repository = match["repository"]
    revision = match["revision"] or PINNED_REVISIONS.get(repository, "main")
    stem = f"{repository.replace('/', '--')}-{revision[:12]}"
    return _converted(task, model_dir, stem, HubModel(repository, revision))


def _in_folder(task: Task, folder: Path, model_dir: Path) -> ModelFiles:
    for graph in (folder / GRAPH_FILE, folder / "onnx" / GRAPH_FILE, *sorted(folder.glob("*.onnx"))):
        if graph.is_file():
            return _ready(task, graph, folder)

    missing = [name for name in SOURCE_FILES[task] if not (folder / name).is_file()]
    if missing:
        raise ModelError(f"{folder} holds no ONNX file, and lacks {', '.join(missing)}", kind="not_found")
    weights = (folder / WEIGHTS_FILE).stat()
    identity = repr((folder.resolve(), weights.st_size, weights.st_mtime_ns))  # new weights get a new conversion
    digest = hashlib.sha256(identity.encode()).hexdigest()
    return _converted(task, model_dir, f"local-{digest[:12]}", folder)


def _ready(task: Task, graph: Path, folder: Path) -> ModelFiles:
    if not (folder / TOKENIZER_FILE).is_file():
        raise ModelError(f"there is no {TOKENIZER_FILE} beside {graph}", kind="not_found")
    return ModelFiles(task, graph, folder / TOKENIZER_FILE, source=None)


def _converted(task: Task, model_dir: Path, stem: str, source: HubModel | Path) -> ModelFiles:
    folder = model_dir / f"{stem}-v{_GRAPH_VERSIONS[task]}"
    return ModelFiles(task, folder / GRAPH_FILE, folder / TOKENIZER_FILE, source)
