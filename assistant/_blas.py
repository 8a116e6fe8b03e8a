"""Limits the threads of NumPy's linear algebra."""

import os
from collections.abc import MutableMapping


def use_one_thread(environment: MutableMapping[str, str] = os.environ) -> None:
    """Call it before NumPy is imported. On small arrays, further threads would only spin."""
    environment.setdefault("OPENBLAS_NUM_THREADS", "1")
