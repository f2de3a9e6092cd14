from django.urls import include, path

from perilune.web.views import (
    account,
    boards,
    entries,
    managing,
    news,
    playground,
    rounds,
    submitting,
    teams,
)

_of_a_round = [
    path("", rounds.overview, name="round"),
    path("data/", rounds.data, name="data"),
    path("sample.csv", rounds.sample, name="sample"),
    path("scoring/", rounds.scoring, name="scoring"),
    path("terms/", rounds.terms, name="terms"),
    path("news/", news.news_page, name="news"),
    path("leaderboard/", boards.leaderboard, name="leaderboard"),
    path("leaderboard.csv", boards.download, name="leaderboard-csv"),
    path("join/", teams.join, name="join"),
    path("team/", teams.team_page, name="team"),
    path("submit/", submitting.submit_page, name="submit"),
    path("submissions/", entries.submissions, name="submissions"),
    path("playground/", playground.playground, name="playground"),
    path("manage/", managing.manage, name="manage"),
]

urlpatterns = [
    path("", rounds.home, name="home"),
    path("new-round/", managing.new_round, name="new-round"),
    path("rounds/<slug:slug>/", include(_of_a_round)),
    path("submissions/<uuid:submission_id>/", entries.submission, name="submission"),
    path("submissions/<uuid:submission_id>/pick/", entries.pick, name="pick"),
    path("accounts/tokens/", account.tokens, name="tokens"),
    path("accounts/notices/", account.notices, name="notices"),
    path("accounts/data/", account.your_data, name="your-data"),
    path("accounts/data/export/", account.export, name="export"),
]
