from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from perilune.whole_files import written_whole


class Folder(FileSystemStorage):
    """No address leads into it."""

    def __init__(self, location: Path) -> None:
        super().__init__(location, allow_overwrite=True)

    def _save(self, name: str, content: "File[Any]") -> str:
        path = Path(self.path(name))
        Path(self.location).mkdir(mode=0o700, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(path, replace=True) as file:
            file.writelines(content.chunks())
        return name
