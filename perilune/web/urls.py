from django.urls import URLPattern, URLResolver, include, path

from perilune.web.views import (
    account,
    boards,
    entries,
    evidence,
    news,
    playground,
    register,
    rounds,
    submitting,
    teams,
    winners,
)
from perilune.web.views.console import dashboard, people, prizes, rotating, setting_up, trust

_console = [
    path("", dashboard.dashboard, name="manage"),
    path("settings/", setting_up.settings_page, name="console-settings"),
    path("preview/", setting_up.preview, name="console-preview"),
    path("exports/<str:export>", setting_up.export, name="console-export"),
    path("people/", people.people_page, name="console-people"),
    path("teams/", people.teams, name="console-teams"),
    path("entries/", people.entries, name="console-entries"),
    path("examples/", people.examples, name="console-examples"),
    path("versions/", rotating.versions_page, name="console-versions"),
    path("versions/<int:version>/", rotating.version_page, name="console-version"),
    path("checks/", trust.checks, name="console-checks"),
    path("review/", trust.review, name="console-review"),
    path("leak/", rotating.leak, name="console-leak"),
    path("prizes/", prizes.prizes, name="console-prizes"),
    path("record/", dashboard.record, name="console-record"),
]

_of_a_round: list[URLPattern | URLResolver] = [
    path("", rounds.overview, name="round"),
    path("data/", rounds.data, name="data"),
    path("weights/", rounds.weights, name="weights"),
    path("sample.csv", rounds.sample, name="sample"),
    path("scoring/", rounds.scoring, name="scoring"),
    path("terms/", rounds.terms, name="terms"),
    path("news/", news.news_page, name="news"),
    path("leaderboard/", boards.leaderboard, name="leaderboard"),
    path("leaderboard/rows/<int:team_id>/", boards.rows, name="leaderboard-rows"),
    path("leaderboard.csv", boards.download, name="leaderboard-csv"),
    path("join/", teams.join, name="join"),
    path("team/", teams.team_page, name="team"),
    path("submit/", submitting.submit_page, name="submit"),
    path("submissions/", entries.submissions, name="submissions"),
    path("playground/", playground.playground, name="playground"),
    path("versions/<int:version>/", boards.rankings, name="rankings"),
    path("revealed.zip", rounds.archive, name="archive"),
    path("report/", evidence.report, name="report"),
    path("exploits/", evidence.exploits_page, name="exploits"),
    path("winners/", winners.winners, name="winners"),
    path("manage/", include(_console)),
]

urlpatterns = [
    path("", register.home, name="home"),
    path("benchmarks/<slug:benchmark>/", register.benchmark_page, name="benchmark"),
    path("proposals/", register.proposals, name="proposals"),
    path("winners/", winners.all_winners, name="all-winners"),
    path("awards/<int:award_id>/", winners.award_page, name="award"),
    path("new-round/", setting_up.new_round, name="new-round"),
    path("rounds/<slug:slug>/", include(_of_a_round)),
    path("submissions/<uuid:submission_id>/", entries.submission, name="submission"),
    path("submissions/<uuid:submission_id>/pick/", entries.pick, name="pick"),
    path("accounts/tokens/", account.tokens, name="tokens"),
    path("accounts/notices/", account.notices, name="notices"),
    path("accounts/data/", account.your_data, name="your-data"),
    path("accounts/data/export/", account.export, name="export"),
]
