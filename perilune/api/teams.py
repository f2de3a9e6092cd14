"""Joining a round, and changing one's team."""

from rest_framework.request import Request
from rest_framework.response import Response

from competition.selectors.teams import invitations_to
from competition.services.teaming_up import drop_invitation, drop_merge
from competition.services.teams import join_round, leave_team, rename_team
from perilune import outputs, shapes
from perilune.api import inputs
from perilune.api.endpoint import Endpoint
from perilune.api.paging import paged
from perilune.api.parsing import parsed
from perilune.api.schema import operation
from perilune.flows import teams


class Join(Endpoint):
    for_agents = ("post",)

    @operation("join", shapes.Team, status=[201, 200], body=inputs.Joining)
    def post(self, request: Request, slug: str) -> Response:
        """Join a round

        This makes a team of that name, or joins the team of that name if it has invited you.
        """
        round, body = self.round, parsed(inputs.Joining, request)
        team, new = join_round(round=round, user=self.user, name=body.pop("team"), **body)
        return Response(outputs.team(team), status=201 if new else 200)


class OwnTeam(Endpoint):
    for_agents = ("get",)

    @operation("read_team", shapes.Team)
    def get(self, request: Request, slug: str) -> Response:
        """Read your team, with its open invitations and proposals to merge"""
        return Response(outputs.team(self.team))

    @operation("rename_team", shapes.Team, body=inputs.TeamName)
    def patch(self, request: Request, slug: str) -> Response:
        """Rename your team"""
        name = parsed(inputs.TeamName, request)["team"]
        return Response(outputs.team(rename_team(self.round, self.user, name)))

    @operation("leave_team")
    def delete(self, request: Request, slug: str) -> Response:
        """Leave your team, if it has not submitted yet"""
        leave_team(self.round, self.user)
        return Response(status=204)


class Invitations(Endpoint):
    @operation("list_invitations", shapes.Page[shapes.Invitation])
    def get(self, request: Request, slug: str) -> Response:
        """List the invitations to you"""
        return paged(request, invitations_to(self.user, self.round), outputs.invitation)

    @operation("invite", shapes.Invitation, status=[201], body=inputs.Username)
    def post(self, request: Request, slug: str) -> Response:
        """Invite someone who has no team yet"""
        invitation = teams.invite(self.round, self.user, **parsed(inputs.Username, request))
        return Response(outputs.invitation(invitation), status=201)


class OneInvitation(Endpoint):
    @operation("drop_invitation")
    def delete(self, request: Request, slug: str, invitation_id: int) -> Response:
        """Decline an invitation, or take one back"""
        drop_invitation(self.round, self.user, invitation_id)
        return Response(status=204)


class Merges(Endpoint):
    @operation("propose_merge", shapes.Merge, status=[201], body=inputs.TeamName)
    def post(self, request: Request, slug: str) -> Response:
        """Propose that another team merges into yours"""
        name = parsed(inputs.TeamName, request)["team"]
        return Response(outputs.merge(teams.propose_merge(self.round, self.user, name)), status=201)


class OneMerge(Endpoint):
    @operation("drop_merge")
    def delete(self, request: Request, slug: str, merge_id: int) -> Response:
        """Decline a proposal to merge, or take one back"""
        drop_merge(self.round, self.user, merge_id)
        return Response(status=204)


class AcceptMerge(Endpoint):
    @operation("accept_merge", shapes.Team)
    def post(self, request: Request, slug: str, merge_id: int) -> Response:
        """Merge your team into the one that proposed it

        This cannot be undone.
        """
        return Response(outputs.team(teams.accept_merge(self.round, self.user, merge_id)))
