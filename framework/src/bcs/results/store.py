"""A folder of immutable Parquet shards and a manifest, which any number of commands may write at once."""

import hashlib
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from bcs.core.errors import InputError
from bcs.files import atomic, check_output
from bcs.results.columns import OUTCOMES, SETTINGS, Row

FORMAT = 1
log = logging.getLogger("bcs")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def named_files(config: object) -> set[str]:
    """Every text in a config, at any depth: any option of any plugin may name a file that it reads."""
    if isinstance(config, dict):
        config = list(config.values())
    if isinstance(config, list):
        return set().union(*map(named_files, config))
    return {config} if isinstance(config, str) else set()


class Store:
    """A shard is named by the digest of its bytes. Errors have their own shards, which a retry replaces."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self._rows = self.folder / "rows"
        self._lock = FileLock(self.folder / ".lock")
        self._done = np.empty(0, np.int64)  # sorted
        self._seen: set[Path] = set()
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file, and results need a folder")
        self.manifest()

    def manifest(self) -> dict[str, Any]:
        path = self.folder / "manifest.json"
        if not path.exists():
            return {"bcs_format": FORMAT, "runs": []}
        try:
            manifest = json.loads(path.read_text(encoding="utf-8"))
            version, _ = int(manifest["bcs_format"]), manifest["runs"]
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{path} is damaged or is not from bcs. Move it away, or choose another out="
            ) from None
        if version > FORMAT:
            raise InputError(
                f"{self.folder} has format {version}, and this bcs reads up to {FORMAT}. Upgrade bcs"
            )
        return manifest

    def record(self, run: dict[str, Any]) -> None:
        """Add a command's config, package versions and working folder to the manifest."""
        self._rows.mkdir(parents=True, exist_ok=True)
        run = json.loads(json.dumps({**run, "folder": Path.cwd()}, default=str))
        with self._lock:
            manifest = self.manifest()
            if run not in manifest["runs"]:
                manifest["runs"].append(run)
                _save(self.folder / "manifest.json", json.dumps(manifest, indent=1).encode())

    def check_output(self, path: Path, config: object = None) -> None:
        """Refuse a file of this store, and an input of `config` or of any command recorded here."""
        runs = self.manifest()["runs"]
        names = named_files([config, *([run.get("config"), run.get("grid")] for run in runs)])
        # The store may have moved since, and early manifests name no working folder.
        bases = {Path.cwd(), *(self.folder.absolute() / "rows").parents}
        bases |= {Path(run["folder"]) for run in runs if "folder" in run}
        own = [self.folder / "manifest.json", self.folder / ".lock", *self.folder.glob("damaged/*")]
        check_output(path, [*own, *self.shards(), *(base / name for base in bases for name in names)])

    def shards(self, kind: str = "*") -> list[Path]:
        return sorted(self._rows.glob(f"{kind}-{'?' * 24}.parquet"))

    def tables(self, keys: np.ndarray | None = None) -> Iterator[pa.Table]:
        """Each sound shard, cut down to the rows with the given sorted keys."""
        for path in self.shards():
            if (shard := self._open(path)) and (keys is None or contains(keys, _keys(shard)).any()):
                table = shard.read(use_threads=False)
                if "channel" not in table.column_names:  # as in the shards of 0.1.0
                    table = table.append_column("channel", pa.repeat("gaussian", len(table)))
                yield table if keys is None else table.filter(contains(keys, _keys(shard)))

    def refresh(self) -> None:
        """Learn the keys of shards that are new since the last look."""
        new = [path for path in self.shards("rows") if path not in self._seen]
        self._seen.update(new)
        if found := [_keys(shard) for path in new if (shard := self._open(path))]:
            self._done = np.sort(np.concatenate([self._done, *found]), kind="stable")

    def has(self, keys: np.ndarray) -> np.ndarray:
        """Which keys have a row without an error, as of the last refresh."""
        return contains(self._done, keys)

    def set_damaged_aside(self) -> None:
        """Move damaged shards out of the rows' folder, so that their rows are computed again."""
        with self._lock:
            for path in self.shards():
                if not path.stem.endswith(_digest(path.read_bytes())):
                    (self.folder / "damaged").mkdir(exist_ok=True)
                    moved = path.replace(self.folder / "damaged" / path.name)
                    log.warning(
                        "warning: %s is damaged. It is now %s; its rows count as missing", path, moved
                    )

    def append(self, rows: list[Row]) -> None:
        """Store the rows that are not there yet."""
        if not rows:
            return
        table = _table(rows)
        with self._lock:
            self.refresh()
            keys, first = np.unique(table["key"].to_numpy(), return_index=True)
            table = table.take(np.sort(first[~self.has(keys)]))
            for path in self.shards("errors"):
                if (shard := self._open(path)) and (retried := contains(keys, _keys(shard))).any():
                    path.unlink()
                    self._write("errors", shard.read().filter(~retried))
            self._write("rows", table.filter(table["error"].is_null()))
            self._write("errors", table.filter(table["error"].is_valid()))

    def _write(self, kind: str, table: pa.Table) -> None:
        if len(table):
            sink = pa.BufferOutputStream()
            pq.write_table(table, sink, compression="zstd")
            data = sink.getvalue()
            _save(self._rows / f"{kind}-{_digest(data)}.parquet", data)

    def _open(self, path: Path) -> pq.ParquetFile | None:
        try:
            data = path.read_bytes()
        except FileNotFoundError:  # another command has just retried these errors
            return None
        if path.stem.endswith(_digest(data)):
            return pq.ParquetFile(pa.BufferReader(data))
        log.warning("warning: %s is damaged, and is left out. Rerun its command to compute it again", path)
        return None


def _save(path: Path, data: bytes) -> None:
    try:
        with atomic(path) as temporary:
            temporary.write_bytes(data)
    except InputError as error:  # such as a full disk, which is no fault of the command line
        raise OSError(f"{error}. The rows stored so far are safe, and a rerun resumes") from None


def contains(ordered: np.ndarray, keys: np.ndarray) -> np.ndarray:
    if not len(ordered):
        return np.zeros(len(keys), bool)
    return ordered.take(ordered.searchsorted(keys), mode="clip") == keys


def _keys(shard: pq.ParquetFile) -> np.ndarray:
    return shard.read(["key"], use_threads=False)["key"].to_numpy()


def _table(rows: list[Row]) -> pa.Table:
    fixed = SETTINGS | OUTCOMES
    columns = {name: pa.array([row.get(name) for row in rows], kind) for name, kind in fixed.items()}
    for name in sorted(set().union(*rows) - set(fixed)):
        values = [row.get(name) for row in rows]
        if not set(map(type, values)) <= {int, float, type(None)}:
            values = [value if value is None else str(value) for value in values]
        columns[name] = pa.array(values)
    return pa.table(columns)
