"""Asks copies that lie in folders on this machine."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from judging.judges.environment import BadSetting
from perilune.builder.buying import Buyer
from perilune.builder.journal import Shelf
from perilune.builder.replies import Asking
from perilune.builder.weight_files import WeightFile

if TYPE_CHECKING:
    from perilune.builder.local_models import LocalModel

NEEDS_PYTORCH = 'needs PyTorch and transformers. In Perilune\'s folder: pip install ".[practice]"'


def has_pytorch() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))


def load(folder: Path, device: str | None = None) -> "LocalModel":
    from perilune.builder.local_models import LocalModel

    return LocalModel(folder, device)


class LocalCopies:
    def __init__(self, folder: Path, files: Mapping[str, list[WeightFile]], buyer: Buyer) -> None:
        if not has_pytorch():
            raise BadSetting(f"Running copies from their folders {NEEDS_PYTORCH}")
        self._folder = folder
        self._files = files
        self._buyer = buyer

    def answers(self, copy: str, askings: Sequence[Asking], stage: str) -> Shelf:
        # By content, so that a retrained copy is asked again.
        shelf = self._buyer.journal.shelf(self._files[copy], copy=copy)
        if lacking := self._buyer.missing(shelf, askings):
            keep = self._buyer.keeping(shelf, lacking, stage)
            for place, reply in enumerate(load(self._folder / copy).replies(lacking)):
                keep(place, reply)
                self._buyer.usage["copy"].calls += 1
        return shelf
