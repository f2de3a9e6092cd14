"""The checks, flagged entries, a second judge, and exploit reports."""

from rest_framework.request import Request
from rest_framework.response import Response

from competition.errors import NotFound
from leaderboard.selectors.prizes import visible_exploits
from perilune.api.endpoint import Endpoint
from perilune.api.paging import paged
from perilune.api.parsing import parsed
from perilune.api.schema import operation
from perilune.console import inputs
from perilune.console import trust_outputs as outputs
from perilune.console import trust_shapes as shapes
from perilune.flows import exploits, looking, rounds, second_opinions
from perilune.shapes import Page, Round
from perilune.validating import validated


class Checks(Endpoint):
    @operation("read_checks", shapes.Checks, parameters=[inputs.OfAVersion])
    def get(self, request: Request, slug: str) -> Response:
        """Read what the checks cost, and what they found (organizers)"""
        query = validated(inputs.OfAVersion, request.query_params)
        return Response(outputs.checks(self.round, looking.checkup(self.user, self.round, **query)))

    @operation("check_draft", Round, status=[202])
    def post(self, request: Request, slug: str) -> Response:
        """Check a draft without opening it (organizers)

        Its state is `checking`, and then `draft` again.
        """
        return self.round_answer(rounds.check_draft(self.user, self.round), 202)

    @operation("stop_checks", Round)
    def delete(self, request: Request, slug: str) -> Response:
        """Take a round that is being checked back to draft (organizers)"""
        return self.round_answer(rounds.stop_checks(self.user, self.round))


class Labels(Endpoint):
    @operation("correct_draft", Round, body=inputs.Correcting)
    def patch(self, request: Request, slug: str) -> Response:
        """Correct labels in a draft (organizers). A published round takes a new version"""
        labels = parsed(inputs.Correcting, request)["labels"]
        return self.round_answer(rounds.correct_draft(self.user, self.round, labels))


class Flags(Endpoint):
    @operation("list_flags", Page[shapes.Flag])
    def get(self, request: Request, slug: str) -> Response:
        """List the entries that a person should look at (organizers)"""
        return paged(request, looking.flagged(self.user, self.round), outputs.flag)


class SecondOpinion(Endpoint):
    @operation("read_second_opinion", shapes.SecondOpinion)
    def get(self, request: Request, slug: str) -> Response:
        """See how a second judge orders the prize contenders (organizers)"""
        if found := looking.opinion(self.user, self.round):
            return Response(outputs.second_opinion(found))
        raise NotFound("second opinion")

    @operation("ask_second_judge", shapes.SecondOpinion, body=inputs.NamingJudge)
    def put(self, request: Request, slug: str) -> Response:
        """Have another judge score the contenders' finals (organizers). It changes no result"""
        second_opinions.ask_second_judge(
            self.user, self.round, **parsed(inputs.NamingJudge, request)
        )
        return self.get(request, slug)


class Exploits(Endpoint):
    for_agents = ("get", "post")

    @operation("list_exploits", Page[shapes.Exploit])
    def get(self, request: Request, slug: str) -> Response:
        """List your team's exploit reports. Organizers see all"""
        return paged(request, visible_exploits(self.user, self.round), outputs.exploit)

    @operation("report_exploit", shapes.Exploit, status=[201], body=inputs.Reporting)
    def post(self, request: Request, slug: str) -> Response:
        """Tell the organizers, in private, of a way to score without solving the task"""
        made = exploits.report_exploit(self.user, self.round, **parsed(inputs.Reporting, request))
        return Response(outputs.exploit(made), status=201)


class OneExploit(Endpoint):
    @operation("decide_exploit", shapes.Exploit, body=inputs.DecidingExploit)
    def put(self, request: Request, slug: str, exploit_id: int) -> Response:
        """Accept or reject an exploit report, perhaps with a bounty (organizers)"""
        decision = parsed(inputs.DecidingExploit, request)
        return Response(
            outputs.exploit(exploits.decide_exploit(self.user, self.round, exploit_id, **decision))
        )
