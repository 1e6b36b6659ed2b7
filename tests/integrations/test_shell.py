import json
import os
import re
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rubric_miner.integrations.agent.shell import runs_code, split_command

SAFE = [
    "",
    "ls -la  # then pytest",
    "cd src && grep -rn 'python' . 2>/dev/null | head -20",
    '(cd src; ls) && echo "$(pwd)"',
    "cat <<'EOF' > a.py\nprint(`x` + '$(pytest)')\nEOFError\nEOF",
    "cat > a.txt <<EOF\n$HOME\nEOF",
    "nl -ba a.py | sed -n '10,20p'",
    "sed -i 's/else/elif e/g; /^e/d' a.py",
    "sed -i '' -e 's|a/b|c|' -e '$d' a.py",
    "sed -i.before -E 's/[/]e/x/' a.py",
    "sed -i '3a\\\n    exec(x)\\\n    else:' a.py",
    "sed -n '/def a/,/^$/{p}' a.py",
    'sed -i "s/a/\\"b\\"/" a.py',
    "awk -F, '/a|b/ || NR == 2 {print $1}' a.csv",
    "find . -name '*.py' -exec grep -l x {} \\;",
    "find . -name '*.py' -exec sed -i s/a/b/ {} +",
    "find . -print0 | xargs -0 -n 1 grep x",
    "ls | xargs -I{} cp {} {}.old",
    'for f in *.py; do sed -n 1p "$f"; done',
    'ls | while read -r name; do wc -l "$name"; done',
    "if [ -f a ]; then cat a; else ls; fi",
    "grep -r x \\\n  --include='*.py' .",
    "diff <(sort a) <(git --no-pager show HEAD:a)",
    "git apply <<'P'\n--- a/a\n+++ b/a\nP",
    'for f in *.py; do [ 1 -lt 2 ] && mv "$f" "${f%.py}${x:-.txt}"; done',
    "LC_ALL=C timeout 5 rg --pretty x",
]
# Each really starts `./run` in bash, which the last test confirms.
RUNS = [
    "./run",
    "ls && ./run",
    "ls; ./run",
    "ls\n./run",
    "ls\n\\\n./run",
    "false || ./run",
    "ls | ./run",
    "(./run)",
    "{ ./run; }",
    "echo $(./run)",
    'echo "`./run`"',
    "echo ${x:-`./run`}",
    "echo a\\\n#b; ./run",
    "cat <(./run)",
    "x=$(./run)",
    "x=./run; $x",
    "bash <<'E'\n./run\nE",
    "cat <<'E' | sh\n./run\nE",
    "cat <<E\n`./run`\nE",
    "cat <<-E\n\t$(./run)\n\tE",
    "cat > b <<'E' && ./run\nx\nE",
    "find . -name run -exec {} \\;",
    "find . -name a -exec ls {} + -exec ./run \\;",
    "find . >b -name a -exec ./run \\;",
    "echo a | xargs ./run",
    "echo ./run | xargs env",
    "echo ./run | xargs timeout 5",
    "xargs <<E ./run\nx\nE",
    "sed '1e ./run' a",
    "sed 's|.*|./run|ge' a",
    "sed -n -e p -e 'e ./run' a",
    "awk 'BEGIN { system(\"./run\") }'",
    "awk '{ print | \"./run\" }' a",
    "awk 'BEGIN { \"./run\" | getline }'",
    "git -c alias.x='!./run' x",
    "env ./run",
    "timeout 5 ./run",
    "source ./run",
    "eval ./run",
    "ls() { ./run; }; ls",
    "PATH=.:$PATH cat",
    "for f in a; do ./run; done",
    "x='$(./run)'; echo ${x@P}",
    "x='a[$(./run)]'; echo ${x:x}",
    "x='a[$(./run)]'; [[ $x -eq 1 ]]",
]
UNKNOWN = ["python -c 1", "pytest", "make", "perl -pi -e s/a/b/ a", "sed -f s a", "ls 'open", "ls &&"]
UNKNOWN += ["echo '[diff]external=./run' >> .git/config", "cp settings ~/.gitconfig"]


@pytest.fixture
def really_runs(tmp_path):
    (tmp_path / "a").write_text("a\n")
    for name in ("run", "cat"):
        (tmp_path / name).write_text("#!/bin/sh\n: > canary\n")
        (tmp_path / name).chmod(0o755)

    def run(command):
        (tmp_path / "canary").unlink(missing_ok=True)
        variables = {"PATH": os.environ["PATH"]}
        subprocess.run(["bash", "-c", command], capture_output=True, input=b"", env=variables, timeout=10)
        return (tmp_path / "canary").exists()

    return run


def test_reading_searching_and_editing_are_safe():
    assert [command for command in SAFE if runs_code(command)] == []


def test_code_and_whatever_is_unknown_count_as_running():
    assert [command for command in RUNS + UNKNOWN if not runs_code(command)] == []


@pytest.mark.parametrize(
    ("real", "withheld"),
    [
        ("sed -i s/a/b/ é.py", " && pytest"),
        ("cd x && sed -i s/a/b/ a.py", " && pytest 2>&1 | tail -5"),
        ("cd x && echo 1 > a.py", " && python a.py > out"),
        ("cat > a.py <<'E'\nprint(1)\nE", "\npython a.py; rm a.py"),
        ("", "pytest; sed -i s/a/b/ a.py"),
        ("", "python make.py > a.py"),
        ("cd x", " && cat > a.py <<'E' && python a.py\n1\nE"),
        ("", "ls | python"),
        ("cd x", " && git stash && pytest; git stash pop"),
        ("git stash pop", " && pytest"),
        ("ls", ""),
    ],
)
def test_the_statements_before_the_first_code_are_split_off(real, withheld):
    assert split_command(real + withheld) == (real, withheld)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                ["ls", "echo ./run", "echo '", 'echo "', "cat <<E\nx", "E", "# x", "cat a", *RUNS]
            ),
            st.sampled_from([" && ", "; ", "\n", " | ", " \\\n", "\\\n", " "]),
        ),
        max_size=4,
    )
)
def test_bash_never_runs_code_in_the_part_that_is_let_through(really_runs, parts):
    real, _ = split_command("".join(command + joint for command, joint in parts) + "true")
    assert not (real and really_runs(real))


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="some need GNU sed")
def test_the_examples_of_running_do_run(really_runs):
    assert [command for command in RUNS if not really_runs(command)] == []


def test_real_agents_commands(real_data):
    commands = [
        command
        for path in (real_data / "formats" / "mini_swe_agent").glob("*/*.traj.json")
        for message in json.loads(path.read_text())["messages"]
        if message["role"] == "assistant"
        for command in re.findall(r"```bash\n(.*?)\n```", message["content"], re.DOTALL)
    ]
    assert len(commands) > 30
    assert [runs_code(command) for command in commands] == [each.startswith("python") for each in commands]
