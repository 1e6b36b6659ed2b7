import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner.pool import load_attempts
from rubric_miner.records.diffs import split_diff


def quoted(path):
    if path.isascii() and '"' not in path:
        return path
    escaped = (f"\\{byte:03o}" if byte > 127 else chr(byte).replace('"', '\\"') for byte in path.encode())
    return f'"{"".join(escaped)}"'


def file_diff(path, change="edit", body="-old\n+new\n"):
    old, new = quoted(f"a/{path}"), quoted(f"b/{path}")
    tab = "\t" if " " in path else ""
    if change == "rename":
        return f"diff --git a/was.py {new}\nrename from was.py\nrename to {quoted(path)}\n"
    endings = {
        "edit": f"--- {old}{tab}\n+++ {new}{tab}\n@@ -1,9 +1,9 @@\n{body}",
        "add": f"new file mode 100644\n--- /dev/null\n+++ {new}{tab}\n@@ -0,0 +1 @@\n{body}",
        "delete": f"deleted file mode 100644\n--- {old}{tab}\n+++ /dev/null\n@@ -1 +0,0 @@\n{body}",
        "binary": f"index 1..2 100644\nBinary files {old} and {new} differ\n",
        "literal": "index 1..2 100644\nGIT binary patch\nliteral 3\nKcmZQz\n\n",
        "mode": "old mode 100644\nnew mode 100755\n",
    }
    return f"diff --git {old} {new}\n{endings[change]}"


paths = st.lists(st.sampled_from(["a", "b", "src", "my docs", "café", 'x"y', "m.py"]), min_size=1, max_size=3)
changes = st.sampled_from(["edit", "add", "delete", "binary", "literal", "mode", "rename"])
# Hunks whose counts are wrong, and whose lines look like headers.
bodies = st.lists(
    st.sampled_from(
        ["+x\n", "--- a/sql comment\n", "+++ b/counter\n", "+diff --git a/q b/q\n", "\n", "@@ @@\n"]
    )
).map("".join)


@given(st.lists(st.tuples(paths.map("/".join), changes, bodies), max_size=5), st.booleans(), st.booleans())
def test_files_and_paths_are_found_as_agents_leave_them(files, crlf, leading_newline):
    patch = "".join(file_diff(*file) for file in files)
    patch = ("\n" if leading_newline and files else "") + patch
    found = split_diff(patch.replace("\n", "\r\n") if crlf else patch)
    assert [file.path for file in found] == [path for path, _, _ in files]
    assert [file.kind == "binary" for file in found] == [
        kind in ("binary", "literal") for _, kind, _ in files
    ]


pieces = ["diff --git ", "a/x ", "b/x", '"b/\\303', '"', "\n", "\r\n", "--- ", "+++ ", "@@", "/dev/null"]


@given(st.lists(st.sampled_from(pieces) | st.text(max_size=3)).map("".join))
def test_any_text_splits_without_loss(patch):
    files = split_diff(patch)
    assert "".join(file.text for file in files) == patch
    assert all(file.text and file.kind and "\n" not in file.path for file in files)


def test_a_diff_without_git_headers():
    patch = "".join(f"--- {name}\t2024-01-02\n+++ {name}\t2024-01-03\n@@ -1 +1 @@\n-a\n+b\n" for name in "xy")
    assert [file.path for file in split_diff(patch)] == ["x", "y"]


@pytest.mark.parametrize(
    ("path", "change", "kind"),
    [
        (".venv/lib/python3.11/site-packages/six.py", "add", "vendored"),
        ("web/node_modules/left/index.js", "add", "vendored"),
        ("vendor/parser.py", "edit", "source"),
        ("package-lock.json", "edit", "generated"),
        ("build/lib/shop.py", "add", "generated"),
        ("reproduce_issue.py", "add", "scratch"),
        ("tests/test_cart.py", "edit", "test"),
        ("src/cart.spec.ts", "edit", "test"),
        ("src/_pytest/reports.py", "edit", "source"),
        ("shop/latest.py", "add", "source"),
        ("shop/test/client.py", "edit", "source"),
        ("reprocess.py", "add", "source"),
    ],
)
def test_kinds_are_told_by_whole_segments(path, change, kind):
    assert [file.kind for file in split_diff(file_diff(path, change))] == [kind]


@pytest.mark.parametrize("name", ["pool", "tune", "verified", "odd"])
def test_real_patches_split_without_loss_into_named_files(real_data, name):
    for attempt in load_attempts(real_data / f"{name}.jsonl"):
        files = split_diff(attempt.model_patch)
        assert "".join(file.text for file in files) == attempt.model_patch
        assert all(file.path for file in files if "diff --git " in file.text), attempt.id
