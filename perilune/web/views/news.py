from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.models import User
from competition.errors import NotAllowed
from competition.models import Round
from competition.selectors.news import visible_questions
from competition.services.news import remove_question
from perilune.flows import news
from perilune.paging import requested_page
from perilune.web.views.common import (
    attempt,
    chosen_id,
    round_page,
    shown_round,
    takes_forms,
    typed,
    unknown_action,
    viewer,
)


@takes_forms
def news_page(request: HttpRequest, slug: str) -> HttpResponse:
    round = shown_round(request, slug)
    with attempt() as outcome:
        if request.method == "POST":
            if not isinstance(request.user, User):
                raise NotAllowed("not_signed_in", "Sign in first.")
            messages.success(request, _act(request, request.user, round))
            return redirect("news", slug)
    return round_page(
        request,
        round,
        "news.html",
        refusal=outcome.refusal,
        announcements=round.announcements.all(),
        page=requested_page(request, visible_questions(viewer(request, round), round)),
        answering=chosen_id(request),
    )


def _act(request: HttpRequest, user: User, round: Round) -> str:
    match request.POST.get("action"):
        case "announce":
            news.announce(user, round, typed(request, "title"), typed(request, "body"))
            return "The announcement is posted, and the entrants are being told."
        case "ask":
            news.ask(user, round, typed(request, "text"))
            return "Your question is with the organizers."
        case "answer":
            news.answer(user, round, chosen_id(request), typed(request, "answer"))
            return "The question and your answer are now public."
        case "remove":
            remove_question(user, round, chosen_id(request))
            return "The question is removed."
    raise unknown_action()
