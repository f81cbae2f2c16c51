"""The navigator that needs no model. These names are all that the rest of Surefoot may use of it."""

from surefoot.planners.builtin.goal import parts_of
from surefoot.planners.builtin.literals import QUOTED
from surefoot.planners.builtin.login_wording import Login, take_login
from surefoot.planners.builtin.navigator import Builtin, take_steps

__all__ = ["QUOTED", "Builtin", "Login", "parts_of", "take_login", "take_steps"]
