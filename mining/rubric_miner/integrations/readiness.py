"""Whether models can answer a caller who is waiting."""

from collections.abc import Iterable

from rubric_miner.models import Model, preflight
from rubric_miner.records.errors import InputError


def require_live(models: Iterable[Model], user: str) -> None:
    """Raises now, rather than at the first call. `user` names who would be left waiting."""
    for model in models:
        refused = {
            model.name: model.provider == "files",
            "--batch": model.workspace.batch,
            "--dry-run": model.workspace.dry_run,
        }
        if setting := next((setting for setting, is_set in refused.items() if is_set), None):
            raise InputError(
                f"{user} needs each answer at once, which {setting} cannot give. "
                "Use a live model, or `rubric-miner judge --attempts FILE` for work that can wait."
            )
        preflight(model)
