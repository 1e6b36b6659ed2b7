"""Checks for these scorecards. Each takes the texts that its criterion sees, and says whether it is met."""

import re
from collections.abc import Mapping


def no_bare_except(texts: Mapping[str, str]) -> bool:
    return not re.search(r"^\+\s*except\s*:", texts["patch"], re.MULTILINE)


def images_described(texts: Mapping[str, str]) -> bool:
    images = re.findall(r"<img\b[^>]*>", texts["page"], re.IGNORECASE)
    return all(re.search(r"\salt\s*=", image, re.IGNORECASE) for image in images)
