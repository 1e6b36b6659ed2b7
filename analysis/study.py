"""How a study runs from the command line."""

import inspect
import sys
from collections.abc import Callable

from rubric_miner import RubricMinerError


def run(main: Callable[..., object], usage: str | None) -> None:
    """Calls `main` with the arguments, and exits as the command line would: with 3 while answers are out."""
    if len(sys.argv) - 1 != len(inspect.signature(main).parameters):
        sys.exit(usage)
    try:
        main(*sys.argv[1:])
    except RubricMinerError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
