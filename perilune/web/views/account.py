from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from accounts.models import User
from accounts.services.users import create_token, revoke_token
from perilune.web.views.common import attempt, cleaned, page, signed_in


class Naming(forms.Form):
    name = forms.CharField(max_length=50)


class Revoking(forms.Form):
    revoke = forms.IntegerField()


@require_http_methods(["GET", "HEAD", "POST"])
@signed_in
def tokens(request: HttpRequest, user: User) -> HttpResponse:
    secret = None
    with attempt() as outcome:
        if "revoke" in request.POST:
            if revoke_token(user, cleaned(Revoking, request)["revoke"]):
                messages.success(request, "The token is revoked.")
            return redirect("tokens")
        if request.method == "POST":
            secret = create_token(user, cleaned(Naming, request)["name"])
    return page(request, "tokens.html", outcome.refusal, secret=secret, tokens=user.tokens.all())
