"""The shapes of request bodies. The rules about their content are the services'."""

from typing import Any

from rest_framework import serializers

from competition.round_file import MAX_BUDGET
from competition.services.rounds import MAX_REASON


class BundleUpload(serializers.Serializer[Any]):
    bundle = serializers.FileField(allow_empty_file=True)


class Opening(serializers.Serializer[Any]):
    override_reason = serializers.CharField(default="", allow_blank=True, max_length=MAX_REASON)


class Budget(serializers.Serializer[Any]):
    calls = serializers.IntegerField(min_value=0, max_value=MAX_BUDGET)


class Joining(serializers.Serializer[Any]):
    team = serializers.CharField(allow_blank=True)
    accept_terms = serializers.BooleanField(default=False)
    terms_version = serializers.IntegerField(default=None, allow_null=True)


class Entering(serializers.Serializer[Any]):
    answers = serializers.ListField(required=False)
    file = serializers.FileField(required=False, allow_empty_file=True)
    message = serializers.CharField(default="", allow_blank=True, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("answers" in attrs) == ("file" in attrs):
            raise serializers.ValidationError({"answers": 'Send either "answers" or a "file".'})
        return attrs


class Picking(serializers.Serializer[Any]):
    submissions = serializers.ListField(child=serializers.UUIDField(), max_length=1000)
