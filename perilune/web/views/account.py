"""The account's own pages. Signing in and its settings are allauth's."""

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from accounts.models import Event, User
from accounts.selectors import last_delivery, mailed_events
from accounts.services.users import choose_mail
from competition.models import State
from competition.selectors.rounds import visible_rounds
from perilune.account_export import account_export
from perilune.flows import account
from perilune.web.views.common import attempt, chosen_id, page, signed_in, takes_forms, typed


@takes_forms
@signed_in
def tokens(request: HttpRequest, user: User) -> HttpResponse:
    secret = None
    with attempt() as outcome:
        if "id" in request.POST:
            account.revoke_token(user, chosen_id(request))
            messages.success(request, "The token is revoked.")
            return redirect("tokens")
        if request.method == "POST":
            _, secret = account.make_token(user, typed(request, "name"), typed(request, "round"))
    return page(
        request,
        "account_pages/tokens.html",
        outcome.refusal,
        secret=secret,
        tokens=user.tokens.all(),
        rounds=visible_rounds(user).filter(stored_state=State.OPEN).exclude(roles__user=user),
    )


@takes_forms
@signed_in
def notices(request: HttpRequest, user: User) -> HttpResponse:
    secret, events = None, request.POST.getlist("events")
    with attempt() as outcome:
        match request.POST.get("action"):
            case "mail":
                choose_mail(user, events)
                messages.success(request, "Your choices are saved.")
                return redirect("notices")
            case "add":
                secret = account.add_webhook(user, typed(request, "url"), events).secret
            case "remove":
                account.remove_webhook(user, chosen_id(request))
                messages.success(request, "The webhook is removed.")
                return redirect("notices")
    return page(
        request,
        "account_pages/notices.html",
        outcome.refusal,
        secret=secret,
        events=Event.choices,
        mailed=mailed_events(user),
        webhooks=[(webhook, last_delivery(webhook)) for webhook in user.webhooks.all()],
    )


@takes_forms
@signed_in
@reauthentication_required  # type: ignore[untyped-decorator]
def your_data(request: HttpRequest, user: User) -> HttpResponse:
    with attempt() as outcome:
        if request.method == "POST":
            account.delete_account(user, typed(request, "confirm"))
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("home")
    return page(request, "account_pages/your_data.html", outcome.refusal)


@require_safe
@signed_in
def export(request: HttpRequest, user: User) -> HttpResponse:
    return account_export(user)
