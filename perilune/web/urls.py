from django.urls import include, path

from perilune.web.views import account, boards, entries, managing, rounds, submitting

_of_a_round = [
    path("", rounds.overview, name="round"),
    path("rules/", rounds.rules, name="rules"),
    path("join/", rounds.join, name="join"),
    path("sample.csv", rounds.sample, name="sample"),
    path("leaderboard/", boards.leaderboard, name="leaderboard"),
    path("leaderboard.csv", boards.download, name="leaderboard-csv"),
    path("submit/", submitting.submit_page, name="submit"),
    path("submissions/", entries.submissions, name="submissions"),
    path("manage/", managing.manage, name="manage"),
]

urlpatterns = [
    path("", rounds.home, name="home"),
    path("new-round/", managing.new_round, name="new-round"),
    path("rounds/<slug:slug>/", include(_of_a_round)),
    path("submissions/<uuid:submission_id>/", entries.submission, name="submission"),
    path("submissions/<uuid:submission_id>/pick/", entries.pick, name="pick"),
    path("accounts/tokens/", account.tokens, name="tokens"),
]
