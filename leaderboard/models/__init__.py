from leaderboard.models.awards import Appeal, Award, AwardState, Carry, Share, Step
from leaderboard.models.boards import Archive, Lead, Standing
from leaderboard.models.exploits import Exploit
from leaderboard.models.thresholds import Follow, Forecast, Threshold

__all__ = [
    "Appeal",
    "Archive",
    "Award",
    "AwardState",
    "Carry",
    "Exploit",
    "Follow",
    "Forecast",
    "Lead",
    "Share",
    "Standing",
    "Step",
    "Threshold",
]
