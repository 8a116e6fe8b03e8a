import ast
import gc
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from assistant._arrays import pack_arrays, unpack_arrays


def test_threads_may_unpack_at_once():
    content, others = pack_arrays({"weights": np.arange(3)}), []

    def unpack_meanwhile(phase, info):
        """Lets another thread unpack while this one is parsing an array's header."""
        if sys._getframe(1).f_code is ast.parse.__code__ and len(others) < 12:
            others.append(pool.submit(unpack_arrays, content))
            wait(others, timeout=0.02)

    thresholds = gc.get_threshold()
    with ThreadPoolExecutor(1) as pool:
        gc.callbacks.append(unpack_meanwhile)
        gc.set_threshold(1, 10**6, 10**6)
        try:
            own = unpack_arrays(content)
        finally:
            gc.set_threshold(*thresholds)
            gc.callbacks.remove(unpack_meanwhile)
    for arrays in [own, *(other.result() for other in others)]:
        assert arrays["weights"].tolist() == [0, 1, 2]
