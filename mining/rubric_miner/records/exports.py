"""Public names that are imported on first use, so that a command waits only for what it needs."""

from collections.abc import Collection, Mapping
from importlib import import_module


def load_export(package: str, homes: Mapping[str, Collection[str]], name: str) -> object:
    """For a package's `__getattr__`. `homes` has the names that each of its modules exports."""
    for module, names in homes.items():
        if name in names:
            return getattr(import_module(f"{package}.{module}"), name)
    raise AttributeError(f"module {package!r} has no attribute {name!r}")
