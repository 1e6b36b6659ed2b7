"""Holds a judge's quotes and locations against the texts that they claim to come from."""

import re
from pathlib import Path

from rubric_miner.records.diffs import split_diff
from rubric_miner.records.findings import Case

_SHORTEST_QUOTE = 6
# Few parts, so that real names cannot be strung into a sentence.
_SYMBOL = re.compile(r"[\w$]+(?:(?:\.|::|#)[\w$]+){0,2}")
_PATH = re.compile(r"(?:[\w.@+-]+/)*[\w@+-][\w.@+-]*\.\w+")
_SOURCE_FILE = re.compile(r"\.(?:py|[jt]sx?|java|go|rs|rb|php|[ch]|cpp|cs|kt|sh|toml|json|ya?ml|md)$")
_LINE_MARK = re.compile(r"^[+-]", re.MULTILINE)


def is_quoted(quote: str, case: Case) -> bool:
    """Whether the quote is in one of the case's texts, apart from white space and a diff's line marks."""
    wanted = _bare(quote)
    return len(wanted) >= _SHORTEST_QUOTE and any(wanted in _bare(text) for text in case.texts.values())


def safe_location(location: str, case: Case, repo: Path | None = None) -> str:
    """`path::symbol` if every part is a real name, else the path if that is real, else nothing."""
    path, _, symbol = (part.strip() for part in location.partition("::"))
    symbol = symbol.removesuffix("()")
    # Not a scorecard's other texts: a reference answer would give its own names away.
    texts = [case.task, case.texts.get("patch") or [*case.texts.values()][-1]]
    in_repo = _repository_file(repo, path) if repo else None
    in_diff = any(file.path == path for file in split_diff(case.texts.get("patch", "")))
    is_path = _PATH.fullmatch(path) and ("/" in path or _SOURCE_FILE.search(path))
    in_text = is_path and _occurs(path, texts, joined_by=r"\w.@+-")
    if not path or not (in_diff or in_text or in_repo):
        return ""
    code = [case.texts.get("patch", "")]
    if in_repo:
        code.append(in_repo.read_text(encoding="utf-8", errors="replace"))
    # A task is prose, so its words count only as they stand there and cannot be strung together.
    in_code = all(_occurs(name, code, joined_by=r"\w$") for name in re.findall(r"[\w$]+", symbol))
    if _SYMBOL.fullmatch(symbol) and (in_code or _occurs(symbol, texts, joined_by=r"\w$")):
        return f"{path}::{symbol}"
    return path


def _repository_file(repo: Path, path: str) -> Path | None:
    if not _PATH.fullmatch(path) or ".." in path.split("/") or len(path) > 250:
        return None
    file = (repo / path).resolve()
    return file if file.is_relative_to(repo.resolve()) and file.is_file() else None


def _occurs(name: str, texts: list[str], joined_by: str) -> bool:
    whole = re.compile(rf"(?<![{joined_by}]){re.escape(name)}(?![\w$])")
    return any(whole.search(text) for text in texts)


def _bare(text: str) -> str:
    return "".join(_LINE_MARK.sub("", text).split())
