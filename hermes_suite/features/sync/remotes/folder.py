"""A folder: on a disk, on a network share, or carried by Dropbox or Syncthing."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ....core.errors import SuiteError
from ....core.files import write_atomically
from . import Remote, Uploads, content_of


class Folder(Remote):
    def __init__(self, path: Path) -> None:
        self._path = path

    def names(self) -> set[str]:
        if not self._path.is_dir():
            raise SuiteError(f"The folder {self._path} is not there. Is its drive connected?")
        return {path.name for path in self._path.iterdir()}

    def read(self, names: Sequence[str]) -> list[bytes]:
        return [(self._path / name).read_bytes() for name in names]

    def write(self, *stages: Uploads, delete: Collection[str] = ()) -> None:
        for name, upload in (item for stage in stages for item in stage.items()):
            write_atomically(self._path / name, content_of(upload), 0o666)
        for name in delete:
            (self._path / name).unlink(missing_ok=True)
