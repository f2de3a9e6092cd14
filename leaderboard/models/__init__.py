from leaderboard.models.awards import Appeal, Award, AwardState, Carry, Share, Step
from leaderboard.models.boards import Archive, Lead, Standing

__all__ = ["Appeal", "Archive", "Award", "AwardState", "Carry", "Lead", "Share", "Standing", "Step"]
