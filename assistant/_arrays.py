"""Stores arrays as bytes. A model holds JSON, arrays and ONNX, and never a pickle."""

import io
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Files = Mapping[str, bytes]
Array = NDArray[Any]

# NumPy reads each header with `ast`, which two threads of CPython 3.11 cannot use at once.
_UNPACKING = threading.Lock()


def pack_arrays(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def unpack_arrays(content: bytes) -> dict[str, Array]:
    with _UNPACKING, np.load(io.BytesIO(content), allow_pickle=False) as archive:
        return dict(archive)
