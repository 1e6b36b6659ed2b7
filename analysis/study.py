"""How a study runs from the command line."""

import inspect
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Mapping
from typing import Any

from rubric_miner import RubricMinerError

LOGS_AND_LABELS = {"logs": {"nargs": "+"}, "--labels": {"nargs": "+", "default": []}}


def run(main: Callable[..., object], usage: str | None, arguments: Mapping[str, Any] | None = None) -> None:
    """Calls `main`, and exits as the command line would: with 3 while answers are out.

    Each of its parameters is a plain argument, but for the keyword-only ones: `arguments` has their settings.
    """
    parser = ArgumentParser(description=usage, formatter_class=RawDescriptionHelpFormatter)
    for name, parameter in inspect.signature(main).parameters.items():
        if parameter.kind is not parameter.KEYWORD_ONLY:
            parser.add_argument(name)
    for name, settings in (arguments or {}).items():
        parser.add_argument(name, **settings)
    try:
        main(**vars(parser.parse_args()))
    except RubricMinerError as error:
        parser.exit(error.exit_code, f"{error}\n")
