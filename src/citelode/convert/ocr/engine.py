"""Recognise the text of one picture with RapidOCR, on ONNX Runtime."""

import functools
import importlib.util
import itertools
import math
import os
import statistics
from importlib import resources
from typing import Any

import numpy as np

from citelode.convert.pdf import bidi
from citelode.convert.pdf.bulk import Array
from citelode.convert.pdf.model import Sheet, TextSpan
from citelode.core.text import one_line

ADVICE = "To read scans and images, install Citelode's `ocr` extra"
LONGEST_SIDE = 1600
"""In pixels. It gives a sheet of A4 about 140 dots to the inch."""
MAX_SIDE = 4000
"""In pixels, of a long screenshot."""

_MAX_ASPECT = 3  # RapidOCR scales the short side up, so a thin strip would fill the memory
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
_MAX_THREADS = 4
_PAGE_POINTS = 800.0  # layout's thresholds are for a page of about this height
_MIN_CONFIDENCE = 0.5  # below it, the box is mostly a part of a drawing
_UPRIGHT_CONFIDENCE = 0.85  # text that is upside down still gives letters, but less surely
# A box is higher than an em, by an amount that depends on its letters.
_EM_OF_BOX = 0.72
_SAME_SIZE = 0.38  # the share by which the boxes of lines in one type may differ

_MAX_DOUBLED_CHARS = 2  # a longer word that repeats may be the text's own
_MIN_SIDE = 32  # pixels; the detector rounds each side to a multiple of this
_SIDEWAYS_ASPECT = 1.5  # of the boxes of all lines together
_BOX_PADDING = 0.2  # ems that the detector adds at each end of a line


def is_installed() -> bool:
    return all(importlib.util.find_spec(name) for name in ("rapidocr", "onnxruntime"))


def recognise(pixels: Array) -> Sheet:
    """`pixels` are rows of blue, green and red. The page may lie on its side or upside down."""
    pixels = _padded(pixels)
    result = _engine()(pixels)
    if result.txts and _is_sideways(result):
        pixels = np.ascontiguousarray(np.rot90(pixels))
        result = _engine()(pixels)
    if result.txts and _confidence(result) < _UPRIGHT_CONFIDENCE:
        result = max(result, _engine()(np.ascontiguousarray(np.rot90(pixels, 2))), key=_confidence)
    scale = _PAGE_POINTS / max(pixels.shape[:2])
    return Sheet(pixels.shape[0] * scale, _spans(result, scale) if result.txts else [], is_recognised=True)


def _padded(pixels: Array) -> Array:
    height, width = pixels.shape[:2]
    shortest = max(max(height, width) // _MAX_ASPECT, _MIN_SIDE)
    return np.pad(pixels, [(0, max(shortest - height, 0)), (0, max(shortest - width, 0)), (0, 0)], constant_values=255)


@functools.cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # The models come in RapidOCR's wheel. Given their paths, it never downloads any.
    folder = resources.files("rapidocr") / "models"
    paths = {f"{stage}.model_path": str(folder / name) for stage, name in _MODELS.items()}
    settings = {
        "Global.log_level": "critical",
        "Global.use_cls": False,  # it turns single lines over, and at times upright ones
        "Global.max_side_len": MAX_SIDE,
        "Global.text_score": 0.0,
        "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
        # Its threads spin while they wait, so on cores that other work needs they make it slower.
        "EngineConfig.onnxruntime.intra_op_num_threads": min(max((os.cpu_count() or 2) // 2, 1), _MAX_THREADS),
        "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
    }
    return RapidOCR(params=paths | settings)


def _confidence(result: Any) -> float:
    return statistics.fmean(result.scores) if result.txts else 0.0


def _is_sideways(result: Any) -> bool:
    width, height = np.ptp(result.boxes, axis=1).sum(axis=0)
    return bool(height > _SIDEWAYS_ASPECT * width)


def _spans(result: Any, scale: float) -> list[TextSpan]:
    """Each box has four corners, clockwise from the top left."""
    corners = _level(np.asarray(result.boxes, float) * scale)
    heights = (corners[:, 2:, 1] - corners[:, :2, 1]).mean(axis=1)
    usual_height = float(np.median(np.repeat(heights, [len(text) + 1 for text in result.txts])))
    spans = []
    for box, height, found, confidence in zip(corners, heights.tolist(), result.txts, result.scores, strict=True):
        text = one_line(found)
        if not text or confidence < _MIN_CONFIDENCE:
            continue
        is_usual = abs(height / usual_height - 1) < _SAME_SIZE
        size = max(_EM_OF_BOX * (usual_height if is_usual else height), 1.0)
        padding = _BOX_PADDING * size
        left, right = float(box[:, 0].min()) + padding, float(box[:, 0].max()) - padding
        baseline = float(box[:, 1].mean()) + size / 3
        spans.append(TextSpan(bidi.logical(text), left, right, baseline, size, after_space=True))
    return _without_doubled_letters(_on_shared_baselines(spans))


def _level(corners: Array) -> Array:
    """Undo the tilt of a sheet that was fed askew. The longer a line, the better it shows the angle."""
    along = corners[:, 1] - corners[:, 0]
    longest = along[along[:, 0] >= np.percentile(along[:, 0], 75)]
    angle = float(np.median(np.arctan2(longest[:, 1], longest[:, 0])))
    level: Array = corners @ np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    return level


def _on_shared_baselines(spans: list[TextSpan]) -> list[TextSpan]:
    """Boxes of one line differ in height, which layout would take for superscripts or for two lines."""
    first = None
    for span in sorted(spans, key=lambda span: span.baseline):
        if first and span.baseline - first.baseline < min(span.size, first.size) / 2:
            span.baseline = first.baseline
        else:
            first = span
    return spans


def _without_doubled_letters(spans: list[TextSpan]) -> list[TextSpan]:
    """Where two boxes of a line overlap, the first may have read the start of the second as a word of its own."""
    in_order = sorted(spans, key=lambda span: (span.baseline, span.left))
    for before, span in itertools.pairwise(in_order):
        words, _, last_word = before.text.rpartition(" ")
        overlaps = before.baseline == span.baseline and span.left < before.right
        if overlaps and words and len(last_word) <= _MAX_DOUBLED_CHARS and span.text.startswith(last_word):
            before.text = words
    return spans
