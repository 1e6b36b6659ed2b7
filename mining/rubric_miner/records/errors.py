"""Errors meant for users: each names its cause and the next step, and carries the CLI's exit code."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class RubricMinerError(Exception):
    """The work failed."""

    exit_code = 1


class InputError(RubricMinerError):
    """An argument or a file is wrong."""

    exit_code = 2


class Paused(RubricMinerError):
    """The work waits for answers or for budget. Nothing is lost, and the same call continues it."""

    exit_code = 3


def missing_extra(extra: str, module: str | None) -> InputError:
    return InputError(
        f"This needs the {extra} extra, since {module} is not installed. Add it from your git URL, with "
        f"pip install 'rubric-miner[{extra}] @ git+URL', or in a clone, with pip install '.[{extra}]'"
    )


def first_fault(error: "ValidationError") -> str:
    """The first field that is wrong and why, without its contents."""
    fault = error.errors()[0]
    field, message = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
    return f"{field}: {message}" if field else message
