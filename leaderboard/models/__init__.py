from leaderboard.models.awards import Appeal, Award, AwardState, Carry, Share, Step
from leaderboard.models.boards import Archive, Lead, Standing
from leaderboard.models.exploits import Exploit

__all__ = [
    "Appeal",
    "Archive",
    "Award",
    "AwardState",
    "Carry",
    "Exploit",
    "Lead",
    "Share",
    "Standing",
    "Step",
]
