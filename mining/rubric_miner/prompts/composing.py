"""From a prompt and its variables to a request, and to ever shorter ones for a small context."""

from collections.abc import Callable
from typing import Any

from rubric_miner.models import Model, Request
from rubric_miner.models.request import R
from rubric_miner.prompts.templates import render

_SMALLEST_SHARE = 1 / 64


def compose(
    model: Model,
    prompt: str,
    reply: type[R],
    *,
    sample: int = 0,
    verify: Callable[[R], None] | None = None,
    prefix_recurs: bool = False,
    **variables: Any,
) -> Request[R]:
    def within(share: float) -> Request[R]:
        page = render(prompt, model, variables, share)
        parts = page.parts
        shown = [
            each for name, texts in page.shown.items() if not name.startswith("example_") for each in texts
        ]
        return Request(
            model,
            parts,
            reply,
            sample=sample,
            verify=verify,
            shorter=lambda: shorter_than(parts, share),
            left_out=tuple(note for each in shown for note in each.left_out),
            source_unseen=any(each.source_unseen for each in shown),
            prefix_recurs=prefix_recurs,
        )

    def shorter_than(parts: tuple[str, ...], share: float) -> Request[R] | None:
        while share > _SMALLEST_SHARE:
            share /= 2
            if sum(map(len, (request := within(share)).parts)) < sum(map(len, parts)):
                return request
        return None

    return within(1.0)
