from formats.season.models.attempt import Attempt, Call
from formats.season.models.calendar import SubRound, Window
from formats.season.models.fair_play import FairPlayFlag
from formats.season.models.playbook import Playbook

__all__ = ["Attempt", "Call", "FairPlayFlag", "Playbook", "SubRound", "Window"]
