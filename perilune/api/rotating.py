"""New versions of a round's test set or judge, and what to do about a leak."""

from rest_framework.request import Request
from rest_framework.response import Response

from competition.selectors.rounds import require_organizer
from judging.selectors.versions import versions as versions_of
from judging.selectors.versions import visible_version
from perilune.api.endpoint import Endpoint
from perilune.api.paging import paged
from perilune.api.parsing import is_multipart, parsed
from perilune.api.schema import operation
from perilune.console import inputs, outputs, shapes
from perilune.flows import leaks, versions
from perilune.shapes import Page, Round


class Versions(Endpoint):
    @operation("list_versions", Page[shapes.Version])
    def get(self, request: Request, slug: str) -> Response:
        """List the versions, the latest first"""
        require_organizer(self.user, self.round)
        return paged(request, versions_of(self.round), outputs.version)

    @operation(
        "start_version",
        shapes.Version,
        status=[201],
        body={"multipart/form-data": inputs.Rotating, "application/json": inputs.Relabelling},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Start a version with a new test set, corrected labels or another judge

        It is checked and rescored out of sight, in place of any other that was not applied.
        """
        require_organizer(self.user, self.round)  # Before 200 MB are read for nothing.
        body = parsed(inputs.Rotating if is_multipart(request) else inputs.Relabelling, request)
        started = versions.start_version(self.user, self.round, **body)
        return Response(outputs.version(started), status=201)


class Cost(Endpoint):
    @operation("estimate_rescoring", shapes.RescoringCost)
    def get(self, request: Request, slug: str) -> Response:
        """See the most that a rescoring can cost"""
        require_organizer(self.user, self.round)
        return Response(outputs.rescoring_cost(self.round))


class OneVersion(Endpoint):
    @operation("read_version", shapes.Version)
    def get(self, request: Request, slug: str, version: int) -> Response:
        """Read a version, with the progress of its rescoring"""
        require_organizer(self.user, self.round)
        return Response(outputs.version(visible_version(self.user, self.round, version)))


class Apply(Endpoint):
    @operation("apply_version", shapes.Version, body=inputs.Applying)
    def post(self, request: Request, slug: str, version: int) -> Response:
        """Switch the boards to a version, at one instant

        A 409 until it is `ready`.
        """
        body = parsed(inputs.Applying, request)
        return Response(
            outputs.version(versions.apply_version(self.user, self.round, version, **body))
        )


class Discard(Endpoint):
    @operation("discard_version", shapes.Version)
    def post(self, request: Request, slug: str, version: int) -> Response:
        """Give up a version that has not been applied"""
        return Response(outputs.version(versions.discard_version(self.user, self.round, version)))


class Restore(Endpoint):
    @operation("restore_version", shapes.Version, status=[201], body=inputs.Restoring)
    def post(self, request: Request, slug: str, version: int) -> Response:
        """Start a new version with this one's test set and judge"""
        body = parsed(inputs.Restoring, request)
        started = versions.restore_version(self.user, self.round, version, **body)
        return Response(outputs.version(started), status=201)


class Pause(Endpoint):
    @operation("pause_entries", Round, body=inputs.Reason)
    def put(self, request: Request, slug: str) -> Response:
        """Take no entries for now. The reason is published"""
        reason = parsed(inputs.Reason, request)["reason"]
        return self.round_answer(leaks.pause_entries(self.user, self.round, reason))

    @operation("resume_entries", Round)
    def delete(self, request: Request, slug: str) -> Response:
        """Take entries again"""
        return self.round_answer(leaks.resume_entries(self.user, self.round))


class Leaks(Endpoint):
    @operation("read_leaks", shapes.Leaks)
    def get(self, request: Request, slug: str) -> Response:
        """List the copies that can never be private again"""
        require_organizer(self.user, self.round)
        return Response(outputs.leaks(self.round))

    @operation("record_leak", shapes.Leaks, body=inputs.Leaking)
    def post(self, request: Request, slug: str) -> Response:
        """Record that copies have leaked, and perhaps drop them

        This cannot be undone. Leaked prompts give the rules away, so fresh ones mend nothing.
        """
        round = leaks.record_leak(self.user, self.round, **parsed(inputs.Leaking, request))
        return Response(outputs.leaks(round))


class Cutoff(Endpoint):
    @operation("set_cutoff", Round, body=inputs.CuttingOff)
    def put(self, request: Request, slug: str) -> Response:
        """Count only the entries from before a time. The reason is published"""
        body = parsed(inputs.CuttingOff, request)
        return self.round_answer(leaks.set_cutoff(self.user, self.round, **body))


class Void(Endpoint):
    @operation("void_round", Round, body=inputs.Voiding)
    def post(self, request: Request, slug: str) -> Response:
        """End a round without results (owners)

        The answer is its successor: a draft with its prizes, pages and teams. It needs new copies.
        """
        body = parsed(inputs.Voiding, request)
        return self.round_answer(leaks.void_round(self.user, self.round, **body))
