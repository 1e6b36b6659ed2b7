"""Data sets streamed through `datasets`."""

import re
from pathlib import Path

from rubric_miner.pool.reading.rows import Row, Rows
from rubric_miner.records.errors import InputError

_HUB_NAME = re.compile(r"(\w[\w.-]*)/[\w.-]+(:[\w.-]+){0,2}")
_FILE_ENDINGS = (".json", ".jsonl", ".csv", ".tsv", ".txt", ".parquet", ".gz", ".traj", ".pred")


def is_hub_name(source: str) -> bool:
    """A mistyped path must not be sent to the Hub."""
    if source.startswith("hf:"):
        return True
    found = _HUB_NAME.fullmatch(source)
    return bool(found and not Path(found[1]).exists() and not source.lower().endswith(_FILE_ENDINGS))


def hub_rows(source: str) -> Rows:
    """Reads `[hf:]NAME[[:CONFIG]:SPLIT]`."""
    import datasets

    datasets.disable_progress_bars()
    datasets.logging.set_verbosity_error()
    name, *parts = source.removeprefix("hf:").split(":")
    split = parts.pop() if parts else None
    try:
        splits = datasets.load_dataset(name, ":".join(parts) or None, streaming=True)
        if split is None and len(splits) == 1:
            (split,) = splits
        if split not in splits:
            raise InputError(
                f"{name} has the splits {', '.join(splits)}. Name one, such as {name}:{next(iter(splits))}."
            )
        for number, value in enumerate(splits[split], 1):
            yield Row(value, f"{source}, row {number}")
    except InputError:
        raise
    except Exception as error:  # `datasets` passes on whatever its network and file libraries raise.
        raise InputError(f"{source} is no local file, and cannot be read as a data set: {error}") from error
