from django.urls import include, path

from perilune.api import entering, results, rounds

app_name = "api"

_of_a_round = [
    path("", rounds.OneRound.as_view(), name="round"),
    path("open/", rounds.Open.as_view(), name="open"),
    path("close/", rounds.Close.as_view(), name="close"),
    path("finalize/", rounds.Finalize.as_view(), name="finalize"),
    path("judging/", rounds.Judging.as_view(), name="judging"),
    path("budget/", rounds.Budget.as_view(), name="budget"),
    path("join/", entering.Join.as_view(), name="join"),
    path("submissions/", entering.Submissions.as_view(), name="submissions"),
    path("finals/", entering.Finals.as_view(), name="finals"),
    path("leaderboard/", results.Leaderboard.as_view(), name="leaderboard"),
    path("leaderboard.csv", results.LeaderboardFile.as_view(), name="leaderboard-csv"),
    path("awards/", results.Awards.as_view(), name="awards"),
    path("sample.csv", results.SampleFile.as_view(), name="sample"),
]

urlpatterns = [
    path("rounds/", rounds.Rounds.as_view(), name="rounds"),
    path("rounds/<slug:slug>/", include(_of_a_round)),
    path("submissions/<uuid:submission_id>/", entering.OneSubmission.as_view(), name="submission"),
]
