"""Reads and renders prompt files.

A prompt file is a Jinja template whose parts are divided by lines of `=====`: the system message first, then
the user message from its most stable part to its least. Users' text enters only through the filters
`show` (fitted to its limit, and fenced) and `fence`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from rubric_miner.models import Model
from rubric_miner.prompts.masking import masked
from rubric_miner.prompts.shortening import Shown
from rubric_miner.prompts.showing import fence, show
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError
from rubric_miner.records.files import read_text


@dataclass
class Page:
    """One rendering, with each text fitted to `share` of its limit."""

    share: float
    parts: tuple[str, ...] = ()
    shown: dict[str, list[Shown]] = field(default_factory=dict)


def render(prompt: str, model: Model, variables: Mapping[str, Any], share: float) -> Page:
    page = Page(share)
    try:
        templates = _templates(prompt, model.workspace.prompts)
        parts = (template.render(variables, page=page).strip() for template in templates)
        page.parts = tuple(filter(None, parts))
        if unshown := variables.get("texts", {}).keys() - page.shown.keys():
            raise jinja2.TemplateError(f"it must `show` the {min(unshown)}")
    except (jinja2.TemplateError, TypeError, ArithmeticError) as error:
        raise InputError(f"{prompt}.txt: {error}. Its variables are {', '.join(variables)}.") from error
    return page


def prompt_hash(prompt: str, model: Model) -> str:
    return digest(_read(f"{prompt}.txt", model.workspace.prompts))[:16]


@jinja2.pass_context
def _show(context: jinja2.runtime.Context, text: str, name: str) -> str:
    page: Page = context["page"]
    shown = show(name, text, page.share)
    page.shown.setdefault(name, []).append(shown)
    notice = (
        f"\nLeft out for length:\n{fence('left_out', '; '.join(shown.left_out))}" if shown.left_out else ""
    )
    return fence(name, shown.text) + notice


@cache
def _templates(prompt: str, replacements: Path | None) -> list[jinja2.Template]:
    known = sorted(path.name for path in Path(__file__).parent.glob("*.txt"))
    for path in replacements.glob("[!.]*") if replacements else ():
        if path.name not in known:
            raise InputError(f"{path} replaces no prompt. The prompts are {', '.join(known)}.")
    jinja = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: _read(name, replacements)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters.update(show=_show, fence=lambda text, name: fence(name, masked(text)))
    # Divided before rendering, so that no text of a user's can start a part.
    parts = re.split(r"^=====[ \t]*\n", _read(f"{prompt}.txt", replacements), flags=re.MULTILINE)
    if len(parts) < 2:
        raise jinja2.TemplateError("no line of ===== divides the system message from the user message")
    return [jinja.from_string(part) for part in parts]


@cache
def _read(name: str, replacements: Path | None) -> str:
    path = Path(__file__).with_name(name)
    if replacements and (replacements / name).is_file():
        path = replacements / name
    return read_text(path)
