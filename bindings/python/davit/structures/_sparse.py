"""Sparse arrays, and their exchange with SciPy, CuPy and PyTorch."""

from __future__ import annotations

import copy
import importlib
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from davit import _native
from davit._native import Device, Tensor, asarray
from davit.structures._libraries import library_for

if TYPE_CHECKING:
    from davit._native import _Memory, _Place, _Stream

Format = Literal["csr", "csc", "coo", "vector"]


class Sparse:
    """A sparse matrix or vector whose components are tensors on one device.

    `rows` and `columns` each hold an index for every one of the `values`, except that CSR keeps
    offsets in `rows`, CSC keeps them in `columns`, and a vector has no `columns`. Both count from
    `base`, 0 or 1. The components are shared, not copied. Their types, lengths and devices are
    checked here, and their contents by `check`.
    """

    def __init__(
        self,
        format: Format,
        shape: Sequence[int],
        values: object,
        rows: object,
        columns: object = None,
        *,
        base: int = 0,
    ) -> None:
        self.format = format
        self.shape = tuple(operator.index(extent) for extent in shape)
        self.base = base
        self.values = asarray(values)
        self.rows = asarray(rows)
        self.columns = None if columns is None else asarray(columns)
        self._scipy_type: Any = None
        _native._sparse_check(self)

    @classmethod
    def from_array(cls, array: Any) -> Sparse:
        """A view of a SciPy or CuPy array or matrix in CSR, CSC or COO format."""
        if not hasattr(array, "nnz"):
            raise TypeError(f"array must be a sparse array, not {type(array).__qualname__}")
        if array.format not in ("csr", "csc", "coo"):
            raise TypeError(f"the sparse format is {array.format}; call tocsr() or tocoo() first")
        if len(array.shape) > 2:
            raise TypeError(
                f"the sparse array has shape {array.shape}, but at most 2 axes can move"
            )
        values = array.data
        if array.format == "coo":
            indices = array.coords if hasattr(array, "coords") else (array.row, array.col)
        else:
            # The arrays may have room to spare.
            values, stored = values[: array.nnz], array.indices[: array.nnz]
            indices = (array.indptr, stored) if array.format == "csr" else (stored, array.indptr)
        if len(array.shape) == 1:
            sparse = cls("vector", array.shape, values, indices[-1])
        else:
            sparse = cls(array.format, array.shape, values, *indices)
        if not sparse.device.is_gpu:
            sparse._scipy_type = type(array)
        return sparse

    @property
    def device(self) -> Device:
        return self.values.device

    @property
    def dtype(self) -> str:
        return self.values.dtype

    @property
    def index_dtype(self) -> str:
        return self.rows.dtype

    @property
    def nnz(self) -> int:
        """How many entries are stored."""
        return self.values.size

    @property
    def nbytes(self) -> int:
        return _native._sparse_info(self)[2]

    @property
    def components(self) -> list[Tensor]:
        """The values, the rows and, but for a vector, the columns."""
        return [part for part in (self.values, self.rows, self.columns) if part is not None]

    def check(self, *, sorted: bool = False, stream: _Stream = None) -> None:
        """Reads the indices and raises if one is wrong, or with `sorted` misplaced or repeated."""
        _native._sparse_check(self, indices=True, sorted=sorted, stream=stream)

    def to(
        self,
        device: _Place = None,
        dtype: object = None,
        index_dtype: object = None,
        *,
        memory: _Memory | None = None,
        copy: bool = False,
        stream: _Stream = None,
    ) -> Sparse:
        """As `Tensor.to`. Raises OutOfRangeError if the indices do not fit in `index_dtype`."""
        moved = _native._sparse_to(
            self, device, dtype, index_dtype, memory=memory, copy=copy, stream=stream
        )
        return self._with_components(*moved)

    def free(self) -> None:
        """Frees every component early, as `Tensor.free` does."""
        _native._sparse_free(self)

    def to_scipy(self) -> Any:
        """A SciPy array over the same host memory, of the class that it came from if it did."""
        if self.device.is_gpu:
            raise ValueError(f'SciPy cannot hold an array on {self.device}; call to("cpu") first')
        values, *indices = self._received_by("numpy")
        name = "coo" if self.format == "vector" else self.format
        kind = self._scipy_type or getattr(importlib.import_module("scipy.sparse"), f"{name}_array")
        # Given the components, SciPy's constructors would choose an index type of their own.
        array = kind(self.shape, dtype=values.dtype)
        array.data = values
        if array.format == "coo":
            array.has_canonical_format = False
            if hasattr(array, "coords"):
                array.coords = tuple(indices)
            else:
                array.row, array.col = indices
        elif self.format == "vector":
            array.indices = indices[0]
            array.indptr = array.indptr.astype(self.index_dtype)
            array.indptr[1] = self.nnz
        else:
            array.indptr, array.indices = indices if self.format == "csr" else indices[::-1]
        return array

    def to_cupy(self) -> Any:
        """A CuPy matrix over the same GPU memory. A vector becomes one column.

        CuPy takes 32-bit indices, so 64-bit ones are narrowed into a copy, or refused.
        """
        values, *indices = self.to(index_dtype="int32")._received_by("cupy")
        cupy = importlib.import_module("cupy")
        matrices = importlib.import_module("cupyx.scipy.sparse")
        with cupy.cuda.Device(self.device.info.index):
            if self.format == "vector":
                offsets = cupy.array([0, self.nnz], "int32")
                return matrices.csc_matrix((values, *indices, offsets), shape=(*self.shape, 1))
            if self.format == "coo":
                return matrices.coo_matrix((values, tuple(indices)), shape=self.shape)
            if self.format == "csr":
                return matrices.csr_matrix((values, *indices[::-1]), shape=self.shape)
            return matrices.csc_matrix((values, *indices), shape=self.shape)

    def to_torch(self) -> Any:
        """A PyTorch tensor over the same memory, but for coordinates, which it keeps stacked."""
        values, *indices = self._received_by("torch")
        torch = importlib.import_module("torch")
        if self.format == "csr":
            return torch.sparse_csr_tensor(*indices, values, self.shape, check_invariants=False)
        if self.format == "csc":
            offsets, rows = indices[::-1]
            return torch.sparse_csc_tensor(
                offsets, rows, values, self.shape, check_invariants=False
            )
        coordinates = torch.stack(indices).long()
        return torch.sparse_coo_tensor(coordinates, values, self.shape, check_invariants=False)

    def __repr__(self) -> str:
        return f"Sparse({self.format!r}, {self.shape}, values={self.values!r})"

    def _with_components(
        self, values: Tensor, rows: Tensor, columns: Tensor | None = None
    ) -> Sparse:
        other = copy.copy(self)
        other.values, other.rows, other.columns = values, rows, columns
        return other

    def _received_by(self, name: str) -> list[Any]:
        if self.base != 0:
            raise ValueError(f"base is {self.base}, but {name} counts from 0")
        receive = library_for(name, self.device).receiver()
        return [receive(part.contiguous()) for part in self.components]
