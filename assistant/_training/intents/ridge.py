"""Kernel ridge regression: exact for a few thousand rows, by Nyström's method for more."""

import numpy as np
import scipy.linalg
from scipy.sparse import csr_matrix

from assistant._arrays import Array
from assistant._nlu.intents.classifier import Kernel

_BLOCK = 1024  # rows of the kernel matrix in memory at once
_COMMON = 0.04  # the share of centres from which a term is multiplied faster as a dense column


class KernelMatrix:
    """Computes the kernel between examples and the first `centres` of them, in blocks of rows."""

    def __init__(self, kernel: Kernel, dense: Array, sparse: csr_matrix, centres: int) -> None:
        self.centres = centres
        self._kernel, self._dense = kernel, dense
        common = sparse[:centres].getnnz(axis=0) > _COMMON * centres
        self._common, self._rare = sparse[:, common], sparse[:, ~common]
        self._common_terms = self._common[:centres].toarray().T
        self._rare_terms = self._rare[:centres].T.tocsr()

    def __getitem__(self, rows: slice) -> Array:
        sparse = self._common[rows].toarray() @ self._common_terms
        sparse += (self._rare[rows] @ self._rare_terms).toarray()
        return self._kernel(self._dense[rows] @ self._dense[: self.centres].T, sparse)


def fit_dual_coef(matrix: KernelMatrix, y: Array, classes: int, ridge: float) -> Array:
    """Returns each centre's coefficient for each class, given the examples' classes `y`."""
    centres, exact = matrix.centres, matrix.centres == len(y)
    # Nyström's system squares the condition number, which single precision cannot bear.
    system = np.empty((centres, centres), np.float32 if exact else np.float64)
    for block in _blocks(centres):
        system[block] = matrix[block]
    system = system.T  # the same, in the order that LAPACK works on in place
    if exact:
        targets = y[:, None] == np.arange(classes)
    else:
        system *= ridge
        targets = np.zeros((centres, classes))
        for block in _blocks(len(y)):
            part = matrix[block].astype(np.float64).T
            system = scipy.linalg.blas.dsyrk(1.0, part, beta=1.0, c=system, overwrite_c=True)
            targets += part @ (y[block, None] == np.arange(classes))
    # Repeated examples make Nyström's system singular.
    system[np.diag_indices(centres)] += ridge if exact else 1e-3
    factor = scipy.linalg.cho_factor(system, overwrite_a=True, check_finite=False)
    dual_coef = scipy.linalg.cho_solve(factor, targets.astype(system.dtype), check_finite=False)
    return np.ascontiguousarray(dual_coef, np.float32)


def _blocks(rows: int) -> list[slice]:
    return [slice(start, min(start + _BLOCK, rows)) for start in range(0, rows, _BLOCK)]
