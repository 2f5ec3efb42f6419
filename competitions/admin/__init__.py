"""The organizer's admin. Importing a module registers its pages, so all are imported here."""

import pkgutil
from importlib import import_module

for module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
