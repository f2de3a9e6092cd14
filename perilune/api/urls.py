from django.urls import include, path

from perilune.api import account, documentation, entering, news, organizing, results, rounds, teams

app_name = "api"

_of_a_round = [
    path("", rounds.OneRound.as_view()),
    path("sample.csv", rounds.SampleFile.as_view()),
    path("join/", teams.Join.as_view()),
    path("team/", teams.OwnTeam.as_view()),
    path("invitations/", teams.Invitations.as_view()),
    path("invitations/<int:invitation_id>/", teams.OneInvitation.as_view()),
    path("merges/", teams.Merges.as_view()),
    path("merges/<int:merge_id>/", teams.OneMerge.as_view()),
    path("merges/<int:merge_id>/accept/", teams.AcceptMerge.as_view()),
    path("submissions/", entering.Submissions.as_view()),
    path("validate/", entering.Validate.as_view()),
    path("limits/", entering.Limits.as_view()),
    path("finals/", entering.Finals.as_view()),
    path("playground/", entering.Playground.as_view()),
    path("playground/<uuid:trial_id>/", entering.OneTrial.as_view()),
    path("leaderboard/", results.Leaderboard.as_view()),
    path("leaderboard.csv", results.LeaderboardFile.as_view()),
    path("leaderboard/history/", results.History.as_view()),
    path("awards/", results.Awards.as_view()),
    path("announcements/", news.Announcements.as_view()),
    path("questions/", news.Questions.as_view()),
    path("questions/<int:question_id>/", news.OneQuestion.as_view()),
    path("open/", organizing.Open.as_view()),
    path("close/", organizing.Close.as_view()),
    path("finalize/", organizing.Finalize.as_view()),
    path("judging/", organizing.Judging.as_view()),
    path("budget/", organizing.Budget.as_view()),
    path("organizers/", organizing.Organizers.as_view()),
]

urlpatterns = [
    path("", documentation.index),
    path("schema/", documentation.schema, name="schema"),
    path("docs/", documentation.page, name="docs"),
    path("rounds/", rounds.Rounds.as_view(), name="rounds"),
    path("rounds/<slug:slug>/", include(_of_a_round)),
    path("submissions/<uuid:submission_id>/", entering.OneSubmission.as_view()),
    path("submissions/<uuid:submission_id>/changes/", entering.Changes.as_view()),
    path("me/", account.Me.as_view()),
    path("me/export/", account.Export.as_view()),
    path("me/mail/", account.Mail.as_view()),
    path("tokens/", account.Tokens.as_view()),
    path("tokens/<int:token_id>/", account.OneToken.as_view()),
    path("webhooks/", account.Webhooks.as_view()),
    path("webhooks/<int:webhook_id>/", account.OneWebhook.as_view()),
]
