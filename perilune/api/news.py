"""Announcements, and questions with their answers."""

from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response

from competition.selectors.news import visible_questions
from competition.services.news import remove_question
from perilune import outputs, shapes
from perilune.api import inputs
from perilune.api.endpoint import Endpoint
from perilune.api.paging import paged
from perilune.api.parsing import parsed
from perilune.api.schema import operation
from perilune.flows import news


class Announcements(Endpoint):
    permission_classes = [IsAuthenticatedOrReadOnly]
    for_agents = ("get",)

    @operation("list_announcements", shapes.Page[shapes.Announcement])
    def get(self, request: Request, slug: str) -> Response:
        """List the announcements, the latest first"""
        return paged(request, self.round.announcements.all(), outputs.announcement)

    @operation("announce", shapes.Announcement, status=[201], body=inputs.Announcing)
    def post(self, request: Request, slug: str) -> Response:
        """Post an announcement and tell the entrants (organizers)"""
        posted = news.announce(self.user, self.round, **parsed(inputs.Announcing, request))
        return Response(outputs.announcement(posted), status=201)


class Questions(Endpoint):
    permission_classes = [IsAuthenticatedOrReadOnly]
    for_agents = ("get", "post")

    @operation("list_questions", shapes.Page[shapes.Question])
    def get(self, request: Request, slug: str) -> Response:
        """List the answered questions, and your own open ones"""
        return paged(request, visible_questions(request.user, self.round), outputs.question)

    @operation("ask", shapes.Question, status=[201], body=inputs.Asking)
    def post(self, request: Request, slug: str) -> Response:
        """Ask the organizers a question

        An answer publishes it to everyone, without your name.
        """
        asked = news.ask(self.user, self.round, **parsed(inputs.Asking, request))
        return Response(outputs.question(asked), status=201)


class OneQuestion(Endpoint):
    @operation("answer", shapes.Question, body=inputs.Answering)
    def put(self, request: Request, slug: str, question_id: int) -> Response:
        """Answer a question, which publishes it (organizers)"""
        text = parsed(inputs.Answering, request)["answer"]
        return Response(outputs.question(news.answer(self.user, self.round, question_id, text)))

    @operation("remove_question")
    def delete(self, request: Request, slug: str, question_id: int) -> Response:
        """Withdraw an open question of yours. Organizers can remove any"""
        remove_question(self.user, self.round, question_id)
        return Response(status=204)
