"""Roles, guests, and what organizers decide about teams and entries."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from competition.selectors.activity import visible_teams
from competition.selectors.rounds import require_organizer, require_role
from competition.selectors.teams import baseline_entries
from perilune import outputs as entrant_outputs
from perilune.api.endpoint import Endpoint
from perilune.api.entering import sent_entry
from perilune.api.inputs import Baseline, BaselineByFile
from perilune.api.paging import paged
from perilune.api.parsing import is_multipart, parsed
from perilune.api.schema import operation
from perilune.console import inputs, outputs, shapes
from perilune.flows import looking, people
from perilune.shapes import Page, Submission
from perilune.validating import validated


class Roles(Endpoint):
    @operation("list_roles", Page[shapes.RoleHolder])
    def get(self, request: Request, slug: str) -> Response:
        """List the owners, organizers and observers"""
        require_role(self.user, self.round)
        return paged(request, self.round.roles.select_related("user"), outputs.role)

    @operation("set_role", Page[shapes.RoleHolder], body=inputs.GivingRole)
    def post(self, request: Request, slug: str) -> Response:
        """Give someone a role, or change theirs (owners)

        An owner or an organizer can never enter a round with these private copies.
        """
        people.set_role(self.user, self.round, **parsed(inputs.GivingRole, request))
        return self.get(request, slug)


class OneRole(Endpoint):
    @operation("remove_role")
    def delete(self, request: Request, slug: str, role_id: int) -> Response:
        """Take a role away (owners), or give up your own"""
        people.remove_role(self.user, self.round, role_id)
        return Response(status=204)


class Guests(Endpoint):
    @operation("list_guests", Page[shapes.Guest])
    def get(self, request: Request, slug: str) -> Response:
        """List those who may join though the round is by invitation only"""
        require_organizer(self.user, self.round)
        return paged(request, self.round.guests.select_related("user"), outputs.guest)

    @operation("add_guests", Page[shapes.Guest], body=inputs.Inviting)
    def post(self, request: Request, slug: str) -> Response:
        """Invite people to the round"""
        people.add_guests(self.user, self.round, **parsed(inputs.Inviting, request))
        return self.get(request, slug)


class OneGuest(Endpoint):
    @operation("remove_guest")
    def delete(self, request: Request, slug: str, guest_id: int) -> Response:
        """Withdraw an invitation. Whoever has joined stays"""
        people.remove_guest(self.user, self.round, guest_id)
        return Response(status=204)


class Teams(Endpoint):
    @operation("list_teams", Page[shapes.ListedTeam], parameters=[inputs.Searching])
    def get(self, request: Request, slug: str) -> Response:
        """List the teams with their members"""
        query = validated(inputs.Searching, request.query_params)
        return paged(request, visible_teams(self.user, self.round, **query), outputs.team)


class Attempts(Endpoint):
    @operation("grant_attempts", shapes.ListedTeam, body=inputs.Granting)
    def post(self, request: Request, slug: str, team_id: int) -> Response:
        """Grant a team extra attempts, which it spends once a day's are used"""
        grant = parsed(inputs.Granting, request)
        return Response(
            outputs.team(people.grant_attempts(self.user, self.round, team_id, **grant))
        )


class _Ruling(Endpoint):
    def on_team(self, team_id: int, *, disqualify: bool) -> Response:
        reason = parsed(inputs.Reason, self.request)["reason"]
        team = people.rule_on_team(self.user, self.round, team_id, reason, disqualify)
        return Response(outputs.team(team))

    def on_entry(self, entry_id: UUID, rule: Callable[..., Any], way: bool) -> Response:
        round = looking.submission(self.user, entry_id).team.round
        reason = parsed(inputs.Reason, self.request)["reason"]
        entry = rule(self.user, round, entry_id, reason, way)
        return Response(entrant_outputs.submissions(self.user, round, [entry])[0])


class DisqualifyTeam(_Ruling):
    @operation("disqualify_team", shapes.ListedTeam, body=inputs.Reason)
    def post(self, request: Request, slug: str, team_id: int) -> Response:
        """Disqualify a team. Ranks and awards follow"""
        return self.on_team(team_id, disqualify=True)


class ReinstateTeam(_Ruling):
    @operation("reinstate_team", shapes.ListedTeam, body=inputs.Reason)
    def post(self, request: Request, slug: str, team_id: int) -> Response:
        """Undo a team's disqualification"""
        return self.on_team(team_id, disqualify=False)


class DisqualifyEntry(_Ruling):
    @operation("disqualify_entry", Submission, body=inputs.Reason)
    def post(self, request: Request, submission_id: UUID) -> Response:
        """Disqualify an entry. Its team's next best takes over"""
        return self.on_entry(submission_id, people.rule_on_entry, True)


class ReinstateEntry(_Ruling):
    @operation("reinstate_entry", Submission, body=inputs.Reason)
    def post(self, request: Request, submission_id: UUID) -> Response:
        """Undo an entry's disqualification"""
        return self.on_entry(submission_id, people.rule_on_entry, False)


class VerifyEntry(_Ruling):
    @operation("verify_entry", Submission, body=inputs.Reason)
    def post(self, request: Request, submission_id: UUID) -> Response:
        """Vouch for a self-reported entry, so that it can win. Say what you checked"""
        return self.on_entry(submission_id, people.verify_entry, True)


class UnverifyEntry(_Ruling):
    @operation("unverify_entry", Submission, body=inputs.Reason)
    def post(self, request: Request, submission_id: UUID) -> Response:
        """Take an entry's verification back. Awards follow"""
        return self.on_entry(submission_id, people.verify_entry, False)


class Baselines(Endpoint):
    @operation("list_baselines", Page[shapes.BaselineEntry])
    def get(self, request: Request, slug: str) -> Response:
        """List the organizers' baseline entries"""
        require_organizer(self.user, self.round)
        return paged(request, baseline_entries(self.round), outputs.baseline)

    @operation(
        "add_baseline",
        shapes.BaselineEntry,
        status=[202],
        body={"application/json": Baseline, "multipart/form-data": BaselineByFile},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Enter a baseline, which shows on the boards and takes no rank"""
        body = parsed(BaselineByFile if is_multipart(request) else Baseline, request)
        entry = people.add_baseline(
            self.user, self.round, body["name"], sent_entry(body, self.round)
        )
        return Response(outputs.baseline(entry), status=202)


class OneBaseline(Endpoint):
    @operation("withdraw_baseline")
    def delete(self, request: Request, slug: str, team_id: int) -> Response:
        """Take a baseline off the boards"""
        people.withdraw_baseline(self.user, self.round, team_id)
        return Response(status=204)
