"""The programs that are known to only read, search or edit, and the arguments with which that holds."""

import re
from collections.abc import Callable, Sequence
from getopt import GetoptError, getopt, gnu_getopt

UNKNOWN = "\0"
"""Stands for an argument whose value only the shell knows."""

_ALWAYS = frozenset(
    """: basename cat cd chmod cmp column comm cp cut date diff dirname du echo egrep exit expand false fgrep
    file fold grep head hexdump ln ls md5sum mkdir mktemp mv nl od paste patch popd pushd pwd readlink
    realpath rev rm rmdir seq set sha1sum sha256sum stat strings tac tail tee touch tr tree true truncate
    type uname unexpand uniq wc whereis which whoami xxd""".split()  # noqa: SIM905
)
# Not commit, merge, rebase or bisect, which start hooks, editors and scripts.
_GIT = frozenset(
    """add apply blame branch cat-file check-ignore checkout clean describe diff grep log ls-files ls-tree mv
    reset restore rev-list rev-parse rm shortlog show stash status switch""".split()  # noqa: SIM905
)

_BRACKETS = r"\[\^?+\]?+(?:\[:\w+:\]|[^\]\n])*+\]"
_ADDRESS = rf"(?:\d+(?:~\d+)?|[+~]\d+|\$|/(?:\\.|{_BRACKETS}|[^/\\\n])*+/[IM]*)"
# Every command of sed's but `e`, and every flag of `s` but `e`.
_SED_COMMAND = re.compile(
    rf"""[\s;]*+ (?: {_ADDRESS} (?: \ *,\ * {_ADDRESS} )? )? [\ \t!]*+
    (?: [aic] (?: \\. | [^\n\\] )*+ \\?
      | [sy] (?P<mark>[^\\\n]) (?: \\. | (?!(?P=mark)) (?:{_BRACKETS}|[^\\\n]) )*+ (?P=mark)
        (?: \\. | (?!(?P=mark)) [^\\\n] )*+ (?P=mark) [gpiImM\d]*+
      | [:btT] [\ \t]*+ \w*+ | [qQl] \ *+ \d*+ | [\#rRwW] [^\n]*+ | [{{}}=dDFgGhHnNpPxz]
    ) [\s;]*+""",
    re.VERBOSE | re.DOTALL,
)
_AWK_RUNS = re.compile(r"system|@|print.*\||\|.*getline", re.DOTALL)


def is_safe(words: Sequence[str]) -> bool:
    """`words` is a program and its arguments, after quotes are removed."""
    program, *arguments = words
    try:
        return program in _ALWAYS or (program in _DEPENDS and _DEPENDS[program](arguments))
    except GetoptError:
        return False


def _sed(arguments: list[str]) -> bool:
    # A backup suffix is glued to -i, or on BSD follows it as an empty word.
    kept = [word for word in arguments if word and not word.startswith(("-i.", "--in-place"))]
    names = ["expression=", "quiet", "silent", "regexp-extended", "null-data", "separate"]
    options, operands = gnu_getopt(kept, "e:nErsiuz", names)
    script = "\n".join([value for name, value in options if name in ("-e", "--expression")] or operands[:1])
    if not script or UNKNOWN in script or any(re.match(r"-\w*i\w*e", word) for word in kept):
        return False
    place = 0
    while command := _SED_COMMAND.match(script, place):
        place = command.end()
    return place == len(script)


def _awk(arguments: list[str]) -> bool:
    _, operands = getopt(arguments, "F:v:")
    return (
        bool(operands) and UNKNOWN not in operands[0] and not _AWK_RUNS.search(operands[0].replace("||", ""))
    )


def _find(arguments: list[str]) -> bool:
    words = iter(arguments)
    for word in words:
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            started: list[str] = []
            for part in words:
                if part == ";" or (part == "+" and started[-1:] == ["{}"]):
                    break
                started.append(part)
            if not started or not is_safe(_filled(started, "{}")):
                return False
    return UNKNOWN not in arguments


def _xargs(arguments: list[str]) -> bool:
    options, started = getopt(arguments, "0rtd:I:L:n:P:", ["null", "no-run-if-empty"])
    if marker := dict(options).get("-I"):
        return bool(started) and is_safe(_filled(started, marker))
    return is_safe([*(started or ["echo"]), UNKNOWN])


def _git(arguments: list[str]) -> bool:
    _, words = getopt(arguments, "C:P", ["no-pager"])
    starts_a_program = any(re.match(r"-\w*O|--op|--ext-diff|--textconv|--filters", word) for word in words)
    return bool(words) and words[0] in _GIT and not starts_a_program


def _without(option: str) -> Callable[[list[str]], bool]:
    return lambda arguments: not any(re.match(option, word) for word in arguments)


def _filled(words: list[str], marker: str) -> list[str]:
    return [UNKNOWN if marker in word else word for word in words]


_DEPENDS: dict[str, Callable[[list[str]], bool]] = {
    "awk": _awk,
    "find": _find,
    "git": _git,
    "printf": _without("-v"),
    "read": lambda arguments: all(re.fullmatch(r"-r|[a-z_]+", word) for word in arguments),
    "rg": _without("--pre(?:=|$)|--hostname-bin"),
    "sed": _sed,
    "sort": _without("--co"),
    "test": _without("-v"),
    "timeout": lambda arguments: len(arguments) > 1 and arguments[0][:1].isdigit() and is_safe(arguments[1:]),
    "xargs": _xargs,
}
