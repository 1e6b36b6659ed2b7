"""A run on disk. Each finished episode is one file, from which the predictions and the log are written."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from rubric_miner.integrations.agent.episode import Episode, Settings
from rubric_miner.integrations.agent.instances import Instance
from rubric_miner.integrations.agent.transcript import Transcript
from rubric_miner.measure.log import write_log
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError
from rubric_miner.records.files import replacing


class RunFolder:
    def __init__(self, path: Path, settings: Settings) -> None:
        self._path = path
        self._settings = settings
        self._state = path / ".run"

    @contextmanager
    def opened(self) -> Iterator[None]:
        """However the run ends, the predictions and the log hold every episode that has finished."""
        if self._path.exists() and not self._state.is_dir() and any(self._path.iterdir()):
            raise InputError(f"{self._path} holds other files. Give -o a new folder.")
        self._state.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._state / "lock").acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Another run is writing to {self._path}. Wait, or give -o a new folder."
            ) from None
        with lock:
            self._claim()
            try:
                yield
            finally:
                self._write_results()

    def trajectory(self, instance: Instance) -> Path:
        return self._path / instance.instance_id / f"{instance.instance_id}.traj.json"

    def transcript(self, instance: Instance) -> Transcript:
        experiment = digest(_task_of(instance), self._settings.model_dump())
        return Transcript(self._file(instance, "replies"), experiment)

    def episode(self, instance: Instance) -> Episode | None:
        if not (path := self._file(instance)).exists():
            return None
        kept = json.loads(path.read_bytes())
        if kept["task"] != _task_of(instance):
            raise InputError(
                f"{self._path} holds another task called {instance.instance_id}. Give -o a new folder."
            )
        return Episode.model_validate(kept["episode"])

    def keep(self, instance: Instance, episode: Episode) -> None:
        with replacing(self._file(instance)) as file:
            json.dump({"task": _task_of(instance), "episode": episode.model_dump(mode="json")}, file)
        self._file(instance, "replies").unlink(missing_ok=True)

    def _file(self, instance: Instance, kind: str = "episode") -> Path:
        return self._state / f"{instance.instance_id}.{kind}"

    def _claim(self) -> None:
        path = self._state / "settings.json"
        if any(self._state.glob("*.episode")):
            before = Settings.model_validate_json(path.read_bytes())
            if before != self._settings:
                raise InputError(
                    f"{self._path} was run with other settings (the {before.arm} arm, {before.agent}), and "
                    "two experiments must not mix. Use the same options and library, or give -o a new folder."
                )
        with replacing(path) as file:
            file.write(self._settings.model_dump_json())

    def _write_results(self) -> None:
        files = sorted(self._state.glob("*.episode"))
        episodes = [Episode.model_validate(json.loads(path.read_bytes())["episode"]) for path in files]
        run = self._path.resolve().name
        predictions = {
            each.instance_id: {
                "instance_id": each.instance_id,
                "model_name_or_path": run,
                "model_patch": each.model_patch,
            }
            for each in episodes
        }
        with replacing(self._path / "preds.json") as file:
            json.dump(predictions, file, indent=2)
        write_log(
            self._path / "verdicts.jsonl", (line.but(run=run) for each in episodes for line in each.log)
        )


def _task_of(instance: Instance) -> str:
    return digest(instance.problem_statement, instance.repo, instance.base_commit)
