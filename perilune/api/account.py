"""One's own account: tokens, notices, export and deletion."""

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.selectors import mailed_events
from accounts.services.users import choose_mail
from perilune import outputs, shapes
from perilune.account_export import account_export
from perilune.api import inputs
from perilune.api.endpoint import Endpoint
from perilune.api.paging import paged
from perilune.api.parsing import parsed
from perilune.api.schema import operation
from perilune.flows import account

_CONFIRM = OpenApiParameter("confirm", required=True, description="Your username.")


class Me(Endpoint):
    for_agents = ("get",)

    @operation("read_account", shapes.Account)
    def get(self, request: Request) -> Response:
        """See whose token this is"""
        shown: shapes.Account = {
            "username": self.user.username,
            "organizer": self.user.is_organizer,
            "admin": self.user.is_admin,
            "token_round": self.token_round or None,
        }
        return Response(shown)

    @operation("delete_account", parameters=[_CONFIRM])
    def delete(self, request: Request) -> Response:
        """Delete your account for good

        Your teams' entries and ranks stay, without your name.
        """
        account.delete_account(self.user, request.query_params.get("confirm", ""))
        return Response(status=204)


class Export(Endpoint):
    @operation("export_account", {"type": "object"})
    def get(self, request: Request) -> HttpResponse:
        """Download everything that is stored about you"""
        return account_export(self.user)


class Mail(Endpoint):
    @operation("read_mail_choices", shapes.MailChoices)
    def get(self, request: Request) -> Response:
        """See which events are mailed to you"""
        return Response({"events": mailed_events(self.user)})

    @operation("choose_mail", shapes.MailChoices, body=inputs.ChoosingEvents)
    def put(self, request: Request) -> Response:
        """Choose which events are mailed to you"""
        choose_mail(self.user, **parsed(inputs.ChoosingEvents, request))
        return self.get(request)


class Tokens(Endpoint):
    @operation("list_tokens", shapes.Page[shapes.Token])
    def get(self, request: Request) -> Response:
        """List your tokens"""
        return paged(request, self.user.tokens.all(), outputs.token)

    @operation("make_token", shapes.NewToken, status=[201], body=inputs.MakingToken)
    def post(self, request: Request) -> Response:
        """Make a token"""
        body = parsed(inputs.MakingToken, request)
        token, secret = account.make_token(self.user, body["name"], body["round"] or "")
        return Response({**outputs.token(token), "token": secret}, status=201)


class OneToken(Endpoint):
    @operation("revoke_token")
    def delete(self, request: Request, token_id: int) -> Response:
        """Revoke a token"""
        account.revoke_token(self.user, token_id)
        return Response(status=204)


class Webhooks(Endpoint):
    @operation("list_webhooks", shapes.Page[shapes.Webhook])
    def get(self, request: Request) -> Response:
        """List your webhooks"""
        return paged(request, self.user.webhooks.all(), outputs.webhook)

    @operation("add_webhook", shapes.NewWebhook, status=[201], body=inputs.AddingWebhook)
    def post(self, request: Request) -> Response:
        """Have events posted to an address of yours"""
        webhook = account.add_webhook(self.user, **parsed(inputs.AddingWebhook, request))
        return Response({**outputs.webhook(webhook), "secret": webhook.secret}, status=201)


class OneWebhook(Endpoint):
    @operation("remove_webhook")
    def delete(self, request: Request, webhook_id: int) -> Response:
        """Remove a webhook"""
        account.remove_webhook(self.user, webhook_id)
        return Response(status=204)
