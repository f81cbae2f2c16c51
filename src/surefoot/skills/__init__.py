"""Actions made of actions, each written once for every navigator and surface. Importing this room registers them."""

import pkgutil
from importlib import import_module

for _module in pkgutil.iter_modules(__path__, f"{__name__}."):
    import_module(_module.name)
