"""Keeps keys and tokens out of prompts and pages."""

import re
from functools import lru_cache

# What may stand between two lines of a key, in a diff or a string literal. Code between the markers is shown.
_PEM_GAP = r"""(?:(?:\\[rn]|[\s"'+,-])++)"""
# Vendors' prefixes only: generic patterns for secrets match ordinary code.
_SECRET = re.compile(
    r"(?<![\w-])(?:sk-(?:ant|proj|svcacct|admin)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}|gh[pousr]_[A-Za-z0-9]{36,}"
    r"|github_pat_\w{40,}|hf_[A-Za-z0-9]{34,}|xox[abprs]-[\w-]{20,}|AKIA[A-Z0-9]{16}|AIza[\w-]{35})"
    rf"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?:{_PEM_GAP}(?:[A-Za-z0-9+/=]{{16,}}+|[\w-]+: [\w,-]++))++"
    rf"(?:(?:{_PEM_GAP}[A-Za-z0-9+/=]++)?{_PEM_GAP}?END [A-Z ]*PRIVATE KEY-----)?"
)


# Neighbouring calls show the same case or the same criteria.
@lru_cache(maxsize=16)
def masked(text: str) -> str:
    return _SECRET.sub("[secret removed]", text)
