"""The dashboard, the hidden data, the record and the exports."""

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from competition.selectors.activity import visible_activity, visible_record
from competition.selectors.rounds import runs
from perilune import outputs as entrant_outputs
from perilune.api.endpoint import Endpoint
from perilune.api.paging import paged, paged_together
from perilune.api.schema import CSV, ZIP, operation
from perilune.console import exports, inputs, outputs, shapes
from perilune.flows import looking
from perilune.shapes import Page, Submission
from perilune.validating import validated


class Activity(Endpoint):
    @operation("read_activity", shapes.Activity)
    def get(self, request: Request, slug: str) -> Response:
        """Count the teams, and the entries of each day"""
        return Response(outputs.activity(visible_activity(self.user, self.round)))


class Entries(Endpoint):
    @operation("list_entries", Page[Submission], parameters=[inputs.Searching])
    def get(self, request: Request, slug: str) -> Response:
        """List every team's submissions, the latest first"""
        query = validated(inputs.Searching, request.query_params)
        return paged_together(
            request,
            looking.entries(self.user, self.round, **query),
            lambda page: entrant_outputs.submissions(self.user, self.round, page),
        )


class Examples(Endpoint):
    @operation("list_examples", Page[shapes.Example], parameters=[inputs.Browsing])
    def get(self, request: Request, slug: str) -> Response:
        """List a copy's hidden examples, with an entry's verdict beside each"""
        query = validated(inputs.Browsing, request.query_params)
        found = looking.examples(self.user, self.round, **query)
        return paged(request, found.shown, lambda one: outputs.example(found.copy.name, one))


class Record(Endpoint):
    @operation("read_record", Page[shapes.AuditEvent])
    def get(self, request: Request, slug: str) -> Response:
        """Read the log of every organizer's action and every look at hidden data"""
        events, reasons = visible_record(self.user, self.round), runs(self.user, self.round)
        return paged(request, events, lambda one: outputs.event(one, with_reason=reasons))


class Export(Endpoint):
    @operation(
        "export",
        (CSV, ZIP),
        parameters=[OpenApiParameter("export", str, OpenApiParameter.PATH, enum=exports.NAMES)],
    )
    def get(self, request: Request, slug: str, export: str) -> HttpResponseBase:
        """Download the round as a bundle, or one of its tables, or everything"""
        return exports.export(self.user, self.round, export)
