"""Holds the skills: actions that are made of other actions, such as `log_in` and `rows`. Importing it registers them."""

import pkgutil
from importlib import import_module

for _module in pkgutil.iter_modules(__path__, f"{__name__}."):
    import_module(_module.name)
