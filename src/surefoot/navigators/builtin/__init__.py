"""The navigator that needs no model. These names are all that the rest of Surefoot may use of it."""

from surefoot.navigators.builtin.goal import parts_of
from surefoot.navigators.builtin.literals import QUOTED
from surefoot.navigators.builtin.login_wording import Login, take_login
from surefoot.navigators.builtin.navigator import Builtin, take_steps

__all__ = ["QUOTED", "Builtin", "Login", "parts_of", "take_login", "take_steps"]
