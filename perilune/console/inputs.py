"""The fields of each action, as JSON or as a form. The rules about them are the services'."""

import re
from datetime import UTC
from decimal import Decimal
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, ChoiceField, IntegerField, ListField

from competition.models import Level, Repute
from competition.round_file import MAX_BUDGET
from competition.services.record import MAX_REASON
from judging.models import Scope
from kinds.text import unstorable

Fields = serializers.Serializer[Any]
_MOST_ID = 2**31 - 1


def _optional(help_text: str = "", most: int = MAX_REASON) -> CharField:
    return CharField(default="", allow_blank=True, max_length=most, help_text=help_text or None)


@extend_schema_field({"type": "string", "format": "binary"})
class _Bundle(serializers.Field[Any, Any, Any, Any]):
    """One zip, or the loose files under one name."""

    def get_value(self, dictionary: Any) -> Any:
        sent = dictionary.getlist(self.field_name) if hasattr(dictionary, "getlist") else []
        return [one for one in sent if one != ""] or serializers.empty

    def to_internal_value(self, data: Any) -> Any:
        if not all(hasattr(upload, "file") for upload in data):
            raise serializers.ValidationError("Send it as a file.")
        return [(upload.file, upload.name) for upload in data]


class _Names(ListField):
    """A list, or names parted by commas, spaces or lines, as they come out of a spreadsheet."""

    def to_internal_value(self, data: Any) -> Any:
        names = super().to_internal_value(data)
        return [name for text in names for name in re.split(r"[\s,;]+", text) if name]


def _whole(value: Any) -> Any:
    if fault := unstorable(str(value)):  # Python's parser of times would stop reading at a NUL.
        raise serializers.ValidationError(fault)
    return value


class _Time(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> Any:
        return super().to_internal_value(_whole(value))


class Nothing(Fields):
    pass


class Chosen(Fields):
    """On the site, the row that a button is about. The API has it in the path."""

    id = IntegerField(min_value=1, max_value=_MOST_ID)


class BundleUpload(Fields):
    bundle = _Bundle(help_text="A zip of up to 200 MB.")


class Opening(Fields):
    override_reason = _optional("Goes ahead though a check fails. It is published.")


class Budgeting(Fields):
    calls = IntegerField(min_value=0, max_value=MAX_BUDGET)


class Reason(Fields):
    reason = CharField()


class RulingOnEntry(Reason):
    id = serializers.UUIDField()


class Cloning(Fields):
    slug = CharField(help_text="The new round's.")
    title = _optional()


class GivingRole(Fields):
    username = CharField()
    role = ChoiceField(Level.values)


class Inviting(Fields):
    usernames = _Names(child=CharField(max_length=100_000), allow_empty=False, max_length=10_000)


class Granting(Fields):
    attempts = IntegerField(min_value=1, max_value=10_000)
    reason = _optional()


class Label(Fields):
    copy = CharField()
    example = IntegerField(help_text="Its number in the copy, from 1.")
    shows_behavior = BooleanField()


class Restoring(Opening):
    scope = ChoiceField(Scope.choices, default=Scope.ALL, help_text="Which entries to rescore.")


class Rejudging(Restoring):
    judge = _optional("One of the operator's judges, as it is defined now.")


class Rotating(Rejudging):
    bundle = _Bundle(default=(), help_text="Its round.toml and pages are ignored.")


class Relabelling(Rejudging):
    labels = Label(many=True, default=(), max_length=10_000)  # type: ignore[call-arg]


class Flipping(Fields):
    copy = CharField()
    to_yes = ListField(child=IntegerField(), default=list)
    to_no = ListField(child=IntegerField(), default=list)


class Applying(Fields):
    reason = _optional("Required after the close. It is published with both rankings.")


class Browsing(Fields):
    copy = _optional("By default, the first.")
    submission = serializers.UUIDField(default=None, help_text="Adds this entry's verdicts.")
    version = IntegerField(default=None, min_value=1, max_value=_MOST_ID)
    missed = BooleanField(default=False, help_text="Only examples where the entry lost a point.")
    numbers = ListField(child=IntegerField(), default=list, max_length=100, help_text="Only these.")


class OfAVersion(Fields):
    version = IntegerField(
        default=None, min_value=1, max_value=_MOST_ID, help_text="Default: the live one."
    )


class Correcting(Fields):
    labels = Label(many=True, allow_empty=False, max_length=10_000)  # type: ignore[call-arg]


class NamingJudge(Fields):
    judge = CharField(help_text="One of the operator's judges.")


class Reporting(Fields):
    title = CharField()
    text = CharField(help_text="What the shortcut is, and how to see that it works.")


class DecidingExploit(Fields):
    accept = BooleanField()
    answer = CharField(help_text="For the team.")
    summary = _optional("Required to accept. It is published in the round's report.")
    bounty = serializers.DecimalField(14, 2, min_value=Decimal(0), default=None, allow_null=True)
    gamed = BooleanField(default=False, help_text="Marks the benchmark as gamed.")


class Searching(Fields):
    search = _optional("Part of a team's name.", most=100)


class Leaking(Reason):
    copies = ListField(child=CharField(), allow_empty=False, max_length=200)
    drop = BooleanField(default=False, help_text="Also start a version without these copies.")


class CuttingOff(Reason):
    before = _Time(
        allow_null=True, default_timezone=UTC, help_text="Null makes all entries count again."
    )


class CuttingOffAt(Reason):
    before = _Time(default_timezone=UTC)


class Voiding(Reason):
    slug = CharField(help_text="The successor's.")


class WriteUp(Fields):
    write_up = CharField(help_text="Markdown. It is published once it is verified.")


class Sharing(Fields):
    amounts = serializers.DictField(
        child=serializers.DecimalField(14, 2, min_value=Decimal(0)), help_text="By username."
    )


class Extending(Reason):
    days = IntegerField(min_value=1, max_value=365, help_text="From now.")


class Paying(Fields):
    reference = CharField(help_text="The payment's reference. Never bank details.")


class Resolving(Reason):
    decision = ChoiceField(["keep", "follow"], help_text="Keep what was paid, or follow the ranks.")
    reference = _optional("Of the money that came back, where a team had too much.")


class CarryingTo(Fields):
    to = serializers.SlugField(help_text="A draft or an open round of yours.")


class Carrying(CarryingTo):
    place = IntegerField()


class Appealing(Fields):
    text = CharField()


class AnsweringAppeal(Fields):
    answer = CharField()
    upheld = BooleanField()


class Proposing(Fields):
    title = CharField()
    description = CharField(help_text="Markdown: the task, its check, and why it resists gaming.")


class Deciding(Fields):
    approve = BooleanField()
    answer = _optional("Required for a rejection.")
    slug = serializers.SlugField(default="", allow_blank=True, max_length=50)
    organizer = BooleanField(default=False, help_text="Also let its author create rounds.")


class EditingBenchmark(Fields):
    title = CharField(required=False)
    description = CharField(required=False, allow_blank=True)
    standing = ChoiceField(
        Repute.choices, required=False, allow_blank=True, help_text="Empty follows its rounds."
    )
    reason = CharField(required=False, allow_blank=True)


class _Lines(ListField):
    """A list, or one text with an item on each line or between commas."""

    def to_internal_value(self, data: Any) -> Any:
        typed = isinstance(data, list) and len(data) == 1 and isinstance(data[0], str)
        items = [one.strip() for one in re.split(r"[\n,]", data[0])] if typed else data
        return super().to_internal_value(list(filter(None, items)) if typed else items)


class _Day(serializers.DateField):
    def to_internal_value(self, value: Any) -> Any:
        return super().to_internal_value(_whole(value))


class SettingThreshold(Fields):
    title = CharField()
    value = CharField(
        max_length=100, help_text="How many of the tasks, or else a score: 0.8 or 80%."
    )
    tasks = _Lines(child=CharField(), default=list, max_length=200)
    dates = _Lines(child=_Day(), default=list, max_length=100, help_text="For forecasts.")


STEP_FIELDS: dict[str, type[Fields]] = {
    "write-up": WriteUp,
    "shares": Sharing,
    "extend": Extending,
    "forfeit": Reason,
    "pay": Paying,
}
