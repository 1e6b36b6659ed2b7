"""Where an episode works: a throwaway copy of one commit, or a container. And the diff of that place."""

import base64
import logging
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from minisweagent import Environment
from minisweagent.environments.docker import DockerEnvironment
from minisweagent.environments.local import LocalEnvironment

from rubric_miner.integrations.agent.instances import Instance
from rubric_miner.records.errors import InputError, RubricMinerError

log = logging.getLogger(__name__)

_SECONDS_A_COMMAND = 60
_HISTORY = 100
_QUIET = {"PAGER": "cat", "PIP_PROGRESS_BAR": "off", "TQDM_DISABLE": "1", "PYTHONDONTWRITEBYTECODE": "1"}
# Secrets, and the variables that would point git back at the user's repository.
_PRIVATE = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|_BASE_URL$|^GIT_|^SSH_AUTH|^OLDPWD$")
NO_HOOKS = """export GIT_CONFIG_PARAMETERS="'core.hooksPath=/dev/null' 'core.fsmonitor='"; """
"""Goes before a command, since even `git checkout` and `git add` start a repository's hooks."""
# Stages everything there, and runs a command. Base64 keeps the line endings of its output as they are.
_ON_A_COPY_OF_THE_INDEX = """
t=$(mktemp -d) || exit
trap 'rm -rf "$t"' EXIT
cp -p "$(git rev-parse --git-path index)" "$t/index"
export GIT_INDEX_FILE="$t/index"
git add -A --ignore-errors
[ $? -le 1 ] && %s >"$t/out" && echo "<base64>" && base64 <"$t/out"
"""


class Diff:
    """What has changed in an environment's repository since this was made, new files included."""

    def __init__(self, shell: Environment) -> None:
        self._shell = shell
        self._start = self._staged("git write-tree").decode().strip()

    def text(self) -> str:
        """For a judge to read."""
        return self._staged(self._diff()).decode(errors="replace")

    def exact(self) -> str:
        """For `git apply`. Text that is not UTF-8 goes as a binary patch, since JSON cannot hold it."""
        try:
            return self._staged(self._diff("--binary")).decode()
        except UnicodeDecodeError:
            as_binary = 'echo "* -diff" >"$t/attributes" && git -c core.attributesFile="$t/attributes"'
            return self._staged(self._diff("--binary", git=as_binary)).decode(errors="replace")

    def _diff(self, options: str = "", git: str = "git") -> str:
        # Plumbing, which no one's diff settings affect.
        return f"{git} diff-index --cached -p {options} {self._start}"

    def _staged(self, command: str) -> bytes:
        result = self._shell.execute({"command": NO_HOOKS + _ON_A_COPY_OF_THE_INDEX % command})
        if result["returncode"]:
            raise RubricMinerError(
                f"git gave no diff: {result['exception_info'] or result['output'].strip()}"
            )
        return base64.b64decode(result["output"].rpartition("<base64>")[2])


@dataclass(frozen=True)
class Commit:
    repository: Path
    name: str

    @classmethod
    def of(cls, instance: Instance, folder: Path) -> "Commit":
        """`folder` is the repository, or holds a clone called OWNER/NAME, OWNER__NAME or NAME."""
        repo = instance.repo or ""
        names = [repo, repo.replace("/", "__"), repo.rpartition("/")[2]] if ".." not in repo else []
        places = [*(folder / name.lstrip("/") for name in names), folder]
        if not (found := next((place for place in places if (place / ".git").exists()), None)):
            clone = f", and holds no clone of {repo}" if repo else ""
            raise InputError(f"{folder} is not the top of a git repository{clone}. Give --repo one that is.")
        wanted = instance.base_commit or "HEAD"
        try:
            name = _git(found, "rev-parse", "--verify", "--end-of-options", f"{wanted}^{{commit}}")
        except RubricMinerError as error:
            raise InputError(
                f"{found} has no commit {wanted} for {instance.instance_id} ({error})."
            ) from None
        if wanted == "HEAD" and _git(found, "--no-optional-locks", "status", "--porcelain", "-uno"):
            log.warning("%s has uncommitted changes. The agent starts from HEAD, without them.", found)
        return cls(found.resolve(), name)


@contextmanager
def copy_of(commit: Commit, place: str, key_variables: Collection[str | None]) -> Iterator[Environment]:
    """It has no remote, and no later commit from which to read the real fix."""
    folder = Path(gettempdir(), f"rubric-miner-{place}")
    shutil.rmtree(folder, ignore_errors=True)  # what a killed run left
    folder.mkdir(mode=0o700)
    try:
        _git(folder, "init", "--template=")
        source = commit.repository.as_uri()
        _git(folder, "fetch", "--no-write-fetch-head", f"--depth={_HISTORY}", source, commit.name)
        _git(folder, "checkout", "-b", "work", commit.name)
        yield _Bash(folder, key_variables)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def container_of(instance: Instance) -> Iterator[Environment]:
    try:
        shell = DockerEnvironment(
            image=instance.image,
            cwd="/testbed",
            timeout=_SECONDS_A_COMMAND,
            pull_timeout=1800,
            run_args=["--rm", "--network=none"],
            interpreter=["bash", "-c"],
            env=_QUIET | {"BASH_ENV": "/root/.bashrc"},  # where SWE-bench's images activate their environment
        )
    except (OSError, subprocess.SubprocessError) as error:
        cause = str(getattr(error, "stderr", None) or error).strip()
        raise RubricMinerError(f"Docker could not start {instance.image}: {cause}") from error
    try:
        yield shell
    finally:
        shell.cleanup()  # type: ignore[no-untyped-call]
        shell.container_id = None


class _Bash(LocalEnvironment):
    """Its parent uses `sh`, while commands are classified as bash."""

    def __init__(self, folder: Path, key_variables: Collection[str | None]) -> None:
        super().__init__(cwd=str(folder), env=_QUIET, timeout=_SECONDS_A_COMMAND)
        hidden = [name for name in os.environ if _PRIVATE.search(name) or name in key_variables]
        self._bash = ["env", *(word for name in hidden for word in ("-u", name)), "bash", "-c"]
        keys = (os.environ[name].strip() for name in hidden if name in key_variables or "API_KEY" in name)
        self._keys = [key for key in keys if len(key) >= 16]  # a shorter one is a placeholder

    def execute(self, action: dict[str, Any], cwd: str = "", *, timeout: int | None = None) -> dict[str, Any]:
        command = f"exec {shlex.join([*self._bash, action['command']])} </dev/null"
        result = super().execute({"command": command}, cwd, timeout=timeout)
        for key in self._keys:  # a file such as ~/.bashrc can hold it too
            result["output"] = result["output"].replace(key, "[hidden]")
        return result


def _git(folder: Path, *arguments: str) -> str:
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    variables["GIT_LFS_SKIP_SMUDGE"] = "1"  # the copy has no remote to download from
    command = ["git", "-c", "core.hooksPath=/dev/null", *arguments]
    ran = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, errors="replace")
    if ran.returncode:
        raise RubricMinerError(f"git: {ran.stderr.strip()}")
    return ran.stdout.strip()
