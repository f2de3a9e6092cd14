"""A new version takes over every verdict whose text, description and judge are unchanged."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from uuid import UUID

from competition.models import Copy, TestSet
from competition.selectors.test_sets import loaded_copy
from judging.models import JudgeVersion, Overlap, Verdicts
from judging.selectors.gradings import Need, stored_verdicts, verdict_key
from kinds import bits


def note_overlaps(test_set: TestSet) -> None:
    """Between each of its copies and every other version of that copy in the round."""
    for copy in test_set.copies.all():
        known = set(
            Overlap.objects.filter(target__in=copy.digests.values()).values_list("target", "source")
        )
        own = None
        for other in Copy.objects.filter(test_set__round=test_set.round_id, name=copy.name):
            pairs = {
                channel: (digest, other.digests[channel])
                for channel, digest in copy.digests.items()
            }
            new = {
                one: pair for one, pair in pairs.items() if pair[0] != pair[1] and pair not in known
            }
            if not new:
                continue
            own, theirs = own or loaded_copy(copy), loaded_copy(other)
            for channel, (target, source) in new.items():
                place_of = {text: place for place, text in enumerate(theirs.texts(channel))}
                places = [place_of.get(text, -1) for text in own.texts(channel)]
                if max(places) >= 0:
                    overlap = Overlap(target=target, source=source, places=places)
                    Overlap.objects.bulk_create([overlap], ignore_conflicts=True)
                known.add((target, source))


class Heir:
    def __init__(self, judge: JudgeVersion, copies: Iterable[Copy]) -> None:
        self._judge = judge.digest
        self._overlaps: dict[str, list[Overlap]] = defaultdict(list)
        digests = {digest for copy in copies for digest in copy.digests.values()}
        for overlap in Overlap.objects.filter(target__in=digests).order_by("pk"):
            self._overlaps[overlap.target].append(overlap)

    def verdicts_for(self, needs: Collection[Need]) -> dict[UUID, Verdicts]:
        """What is stored for these needs, once all that they can inherit is."""
        stored = stored_verdicts(need.key for need in needs)
        # The checks leave rows with gaps, which can inherit too unless a worker is filling them.
        heirs = {
            need.key: need
            for need in needs
            if (row := stored.get(need.key)) is None or (row.missing and row.lease_id is None)
        }
        sources = {key: self._sources(need) for key, need in heirs.items()}
        found = stored_verdicts(key for keys in sources.values() for key in keys)
        new, touched = [], []
        # In the keys' order, so that two workers with the same descriptions cannot deadlock.
        for key in sorted(heirs):
            row = stored.get(key) or Verdicts(key=key, missing=bits.all_set(heirs[key].copy.size))
            before = row.missing
            for source, places in sources[key].items():
                if source in found:
                    _inherit(row, found[source], places)
            if row.missing != before:
                touched.append(key)
                if key not in stored:
                    new.append(row)
                else:
                    unchanged = Verdicts.objects.filter(pk=key, lease=None, missing=before)
                    unchanged.update(yes=row.yes, undecided=row.undecided, missing=row.missing)
        Verdicts.objects.bulk_create(new, ignore_conflicts=True, batch_size=500)
        # Read back, since another worker's row wins if it came first.
        return stored | stored_verdicts(touched)

    def _sources(self, need: Need) -> dict[UUID, list[int]]:
        return {
            verdict_key(self._judge, one.source, need.channel, need.description): one.places
            for one in self._overlaps[need.copy.digests[need.channel]]
        }


def _inherit(row: Verdicts, source: Verdicts, places: list[int]) -> None:
    row.take_over(
        bits.rearranged(source.yes, places, otherwise=False),
        source.undecided and bits.rearranged(source.undecided, places, otherwise=False),
        bits.rearranged(source.missing, places, otherwise=True),
    )
