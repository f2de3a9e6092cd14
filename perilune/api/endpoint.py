"""What every API view shares: who is calling, about which round, and whether their token may."""

from functools import cached_property
from typing import Any

from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.models import Token, User
from competition.errors import NotAllowed
from competition.models import Round, Team
from competition.selectors.rounds import role_of, visible_round
from competition.selectors.teams import required_team
from perilune import outputs
from perilune.api import throttling


class Endpoint(APIView):
    # The methods that a token limited to one round may call. By default, none.
    for_agents: tuple[str, ...] = ()

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if self.token_round and str(request.method).lower() not in self.for_agents:
            raise self._beyond_the_token()

    def perform_authentication(self, request: Request) -> None:
        try:
            super().perform_authentication(request)
        finally:
            if isinstance(token := getattr(request, "_auth", None), Token):
                throttling.count_for_token(token.pk)
            else:
                throttling.count_for_address(request.META)

    @property
    def token_round(self) -> str:
        token = self.request.auth
        return token.round_slug if isinstance(token, Token) else ""

    @property
    def user(self) -> User:
        if not isinstance(self.request.user, User):
            raise NotAuthenticated
        return self.request.user

    @cached_property
    def round(self) -> Round:
        return self.within_reach(visible_round(self.request.user, self.kwargs["slug"]))

    @cached_property
    def team(self) -> Team:
        return required_team(self.user, self.round)

    def round_answer(self, round: Round, status: int = 200) -> Response:
        return Response(outputs.round_detail(self.request.user, round), status=status)

    def within_reach(self, round: Round) -> Round:
        if self.token_round and (round.slug != self.token_round or role_of(self.user, round)):
            raise self._beyond_the_token()
        return round

    def _beyond_the_token(self) -> NotAllowed:
        return NotAllowed(
            "token_limited", f'This token may only enter the round "{self.token_round}".'
        )
