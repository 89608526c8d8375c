"""Call a PDFium function for many characters or objects at once.

A page has thousands of characters. pypdfium2's bindings check the type of each pointer, which takes longer than
PDFium's own work, so here the same functions are called with plain addresses, and write straight into an array.
"""

import ctypes
import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from citelode.core.text import one_line

Array = NDArray[Any]


def address_of(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


@functools.cache
def function(name: str) -> Any:
    """The PDFium function of this name, with an integer in the place of each pointer."""
    bound = getattr(pdfium, name)
    types = [ctypes.c_void_p if hasattr(each, "contents") else each for each in (bound.restype, *bound.argtypes)]
    return ctypes.PYFUNCTYPE(*types)(address_of(bound))


@functools.cache
def _untyped(name: str) -> Callable[..., Any]:
    """With no declared types, ctypes passes each argument as it is, which halves a call's time."""
    return ctypes.PYFUNCTYPE(function(name).restype)(address_of(getattr(pdfium, name)))


def results(name: str, items: Sequence[int], owner: int = 0, *more: Iterable[Any]) -> list[Any]:
    """What the function returns for each item. The items are addresses, or indexes into `owner`, such as a page.

    Each of `more` gives one further argument for each call.
    """
    as_pointer = ctypes.c_void_p.from_param
    subjects = (itertools.repeat(as_pointer(owner)), items) if owner else (map(as_pointer, items),)
    return list(map(_untyped(name), *subjects, *more))


def outputs(
    name: str, items: Sequence[int], dtype: type, fields: int, owner: int = 0, *, is_struct: bool = False
) -> Array:
    """What the function writes for each item, through one pointer for each field or one to a struct."""
    array: Array = np.zeros((len(items), fields), dtype)
    start = itertools.repeat(ctypes.c_char.from_address(array.ctypes.data))
    pointers = [
        map(ctypes.byref, start, range(field * array.itemsize, array.nbytes, fields * array.itemsize))
        for field in range(1 if is_struct else fields)
    ]
    results(name, items, owner, *pointers)
    return array


def text_of(getter: Callable[..., int], *arguments: object) -> str:
    """Call a getter twice, as PDFium wants: for the length of its UTF-16 text, and then for the text."""
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return one_line(buffer.raw.decode("utf-16-le", "replace"))
