"""What traces and sweeps have in common: a versioned HDF5 file of tables."""

import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, TypeVar

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .engine import FilePath
from .errors import FormatError, InputError, unknown

Mask = NDArray[np.bool_]
Opened = TypeVar("Opened", bound="StoredFile")

MAJOR_VERSION = 1
CHUNK_ROWS = 16_384
READERS = {"clustersim-trace": "Trace", "clustersim-sweep": "Sweep"}

CHECKSUM_MARK = b"\nclustersim-crc32 "


def passes_checksum(file: BinaryIO) -> bool:
    """HDF5 can crash or hang on a damaged file, so this comes first. docs/trace.md has the rule."""
    size = file.seek(0, os.SEEK_END)
    checked_size = file.seek(max(0, size - len(CHECKSUM_MARK) - 9))
    last_line = file.read()
    file.seek(0)
    if not last_line.startswith(CHECKSUM_MARK):
        superblock = file.read(36)
        is_ours = superblock.startswith(b"\x89HDF\r\n\x1a\n\x03\x08")
        return not is_ours or len(superblock) < 36 or int.from_bytes(superblock[28:], "little") >= size
    crc = 0
    for offset in range(0, checked_size, 1 << 20):
        crc = zlib.crc32(file.read(min(1 << 20, checked_size - offset)), crc)
    return last_line == CHECKSUM_MARK + b"%08x\n" % crc


def read_rows(dataset: h5py.Dataset, keep: Mask | None = None) -> NDArray[Any]:
    """A column's values. Chunks that hold no row to keep are not read."""
    source = dataset.asstr() if dataset.dtype == object else dataset
    if keep is None:
        return np.asarray(source[:])
    chunks = (slice(first, first + CHUNK_ROWS) for first in range(0, len(keep), CHUNK_ROWS))
    return np.concatenate([source[:0], *(source[chunk][keep[chunk]] for chunk in chunks if keep[chunk].any())])


def checked(group: h5py.Group) -> h5py.Group:
    """Raises if the group's index is damaged. HDF5 1.10 crashes on that in any order of listing but the native one."""
    group.id.links.iterate(lambda name: None, order=h5py.h5.ITER_NATIVE)
    h5py.h5a.iterate(group.id, lambda name: None, order=h5py.h5.ITER_NATIVE)
    return group


class StoredFile:
    """An open file. It is closed by `close`, at the end of a `with`, or when nothing refers to it."""

    _format: ClassVar[str | None] = None  # any

    def __init__(self, path: FilePath) -> None:
        self._path = Path(path)
        with self._path.open("rb") as file:
            if not passes_checksum(file):
                raise FormatError(f"'{self._path}' is damaged or truncated (its checksum does not match). Copy it or "
                                  "write it again.")
        if not h5py.is_hdf5(self._path):
            raise FormatError(f"'{self._path}' is not an HDF5 file. 'clustersim run -o' writes a trace, and "
                              "'clustersim sweep -o' a sweep.")
        with self._refusing_damage():
            self._file = h5py.File(self._path, "r")
        try:
            with self._reading():
                self.attrs: dict[str, Any] = {key: np.asarray(value).tolist()
                                              for key, value in checked(self._file["/"]).attrs.items()}
                self._check_format()
                self.tables: list[str] = list(self._find_tables(self._file))
        except FormatError:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()

    def __enter__(self: Opened) -> Opened:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<clustersim.{type(self).__name__} with {', '.join(self.tables)}>"

    @property
    def scenario(self) -> str:
        """The stored scenario, as YAML."""
        return self._text("scenario")

    def columns(self, table: str) -> pd.DataFrame:
        """The `units` and `description` of each column that a table stores."""
        with self._reading():
            group = self._group(table)
            rows = {name: [group[name].attrs[key] for key in ("units", "description")] for name in group}
        return pd.DataFrame.from_dict(rows, orient="index", columns=["units", "description"])

    def _check_format(self) -> None:
        name = str(self.attrs.get("format"))
        if name not in READERS:
            raise FormatError(f"'{self._path}' is an HDF5 file, but not a clustersim trace or sweep.")
        if self._format not in (None, name):
            raise FormatError(f"'{self._path}' is a {READERS[name].lower()}. Open it with clustersim.{READERS[name]}.")
        major, minor = self.attrs["format_version"]
        if major != MAJOR_VERSION:
            raise FormatError(f"'{self._path}' has format version {major}.{minor}, and this package reads version "
                              f"{MAJOR_VERSION}.x. Use {'a newer' if major > MAJOR_VERSION else 'an older'} "
                              "clustersim package.")

    def _find_tables(self, group: h5py.Group, prefix: str = "") -> Iterator[str]:
        for name in checked(group):
            member = group[name]  # items() would hide a damaged one
            if not isinstance(member, h5py.Group) or name == "names":
                continue
            if "description" in member.attrs:
                yield prefix + name
            elif not prefix:
                yield from self._find_tables(member, name + "/")

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except BlockingIOError as error:
            raise InputError(f"'{self._path}' is locked by a program that has it open for writing.") from error
        except (OSError, KeyError, IndexError, RuntimeError, TypeError, ValueError) as error:
            cause = "truncated: its end is missing" if "truncated file" in str(error) else f"damaged ({error})"
            raise FormatError(f"'{self._path}' is {cause}. Copy it or write it again.") from error

    @contextmanager
    def _reading(self) -> Iterator[None]:
        if not self._file:
            raise InputError(f"'{self._path}' has been closed.")
        with self._refusing_damage():
            yield

    def _text(self, name: str) -> str:
        with self._reading():
            return str(self._file[name].asstr()[()])

    def _group(self, table: str) -> h5py.Group:
        if table.strip("/") not in self.tables:
            raise unknown(f"'{self._path}' has no table", table, self.tables)
        return checked(self._file[table])

    @staticmethod
    def _chosen(table: str, columns: Sequence[str] | None, known: list[str]) -> list[str]:
        chosen = known if columns is None else [columns] if isinstance(columns, str) else list(columns)
        for name in chosen:
            if name not in known:
                raise unknown(f"The table '{table}' has no column", name, known)
        return chosen

    def _column(self, dataset: h5py.Dataset, keep: Mask | None = None) -> Any:
        """A column's values, with names in place of codes."""
        values = read_rows(dataset, keep)
        category = re.fullmatch(r"A row of (/names/\w+)", dataset.attrs["description"])
        if not category:
            return values
        # A category that nothing used has no table.
        names = read_rows(self._file[category[1]]["name"]) if category[1] in self._file else []
        return pd.Categorical.from_codes(values, names).remove_unused_categories()
