"""What organizers do to a round of theirs."""

from typing import Any, cast

from rest_framework.request import Request
from rest_framework.response import Response

from competition.selectors.rounds import require_organizer, visible_round
from judging.selectors.status import visible_status
from perilune import outputs, shapes
from perilune.api.endpoint import Endpoint
from perilune.api.parsing import parsed
from perilune.api.schema import operation, reference
from perilune.console import inputs
from perilune.console import outputs as console_outputs
from perilune.console.shapes import Editable, Settings
from perilune.flows import revealing, rounds


class Open(Endpoint):
    @operation("open_round", shapes.Round, status=[202, 200], body=inputs.Opening)
    def post(self, request: Request, slug: str) -> Response:
        """Check a draft and publish it

        Its state is `checking`, and then `open`, or `draft` again with `problems`.
        """
        round = rounds.open_round(self.user, self.round, **parsed(inputs.Opening, request))
        return self.round_answer(round, 200 if round.published else 202)


class Close(Endpoint):
    @operation("close_round", shapes.Round)
    def post(self, request: Request, slug: str) -> Response:
        """Close a round now"""
        return self.round_answer(rounds.close_round(self.user, self.round))


class Finalize(Endpoint):
    @operation("finalize_round", shapes.Round)
    def post(self, request: Request, slug: str) -> Response:
        """Publish the private board and create the awards

        A 409 until every final is judged.
        """
        return self.round_answer(rounds.finalize_round(self.user, self.round))


class Judging(Endpoint):
    @operation("read_judging", shapes.Judging)
    def get(self, request: Request, slug: str) -> Response:
        """Read the judge's health, the queue, the spend and any alerts"""
        return Response(outputs.judging(visible_status(self.user, self.round)))


class Budget(Endpoint):
    @operation("set_budget", shapes.Judging, body=inputs.Budgeting)
    def put(self, request: Request, slug: str) -> Response:
        """Set the round's budget of judge calls"""
        rounds.change_budget(self.user, self.round, **parsed(inputs.Budgeting, request))
        return Response(outputs.judging(visible_status(self.user, self.round)))


class RoundSettings(Endpoint):
    @operation("read_settings", Editable)
    def get(self, request: Request, slug: str) -> Response:
        """Read a round's settings and pages, and which of them can change now"""
        require_organizer(self.user, self.round)
        return Response(console_outputs.settings(self.round))

    @operation("edit_round", Editable, body={"application/json": reference(Settings)})
    def patch(self, request: Request, slug: str) -> Response:
        """Change some of a round's settings or pages

        Entrants are told of a new date or limit, and must accept new terms.
        """
        round = rounds.edit_round(self.user, self.round, dict(cast(Any, request.data).items()))
        return Response(console_outputs.settings(visible_round(self.user, round.slug)))


class DraftsTestSet(Endpoint):
    @operation("replace_test_set", shapes.Round, body={"multipart/form-data": inputs.BundleUpload})
    def put(self, request: Request, slug: str) -> Response:
        """Replace a draft's test set"""
        require_organizer(self.user, self.round)  # Before 200 MB are read for nothing.
        sent = parsed(inputs.BundleUpload, request)
        return self.round_answer(rounds.replace_test_set(self.user, self.round, **sent))


class Clone(Endpoint):
    @operation("clone_round", shapes.Round, status=[201], body=inputs.Cloning)
    def post(self, request: Request, slug: str) -> Response:
        """Make a draft with this round's settings, pages and test set"""
        clone = rounds.clone_round(self.user, self.round, **parsed(inputs.Cloning, request))
        return self.round_answer(clone, 201)


class Reveal(Endpoint):
    @operation("reveal", shapes.Round)
    def post(self, request: Request, slug: str) -> Response:
        """Publish a final round's test set, salt and verdicts (owners)

        This cannot be undone.
        """
        return self.round_answer(revealing.reveal(self.user, self.round))
