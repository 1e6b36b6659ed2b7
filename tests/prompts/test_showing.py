import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner.pool import load_attempts
from rubric_miner.prompts import fence, masked, show
from rubric_miner.prompts.showing import LOG_LIMIT, PATCH_LIMIT, TEXT_LIMIT

PATHS = ["shop/cart{}.py", "tests/test_{}.py", "debug_{}.py", ".venv/lib/m{}.py", "dist/app{}.js"]


def added(path, lines):
    header = f"diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n"
    return f"{header}@@ -0,0 +1,{lines} @@\n" + "+value = 1\n" * lines


@given(st.lists(st.tuples(st.sampled_from(PATHS), st.integers(1, 200)), max_size=8), st.floats(0.005, 0.1))
def test_a_patch_fits_loses_source_last_and_says_so(files, share):
    texts = [added(path.format(number), lines) for number, (path, lines) in enumerate(files)]
    source = [text for text in texts if "shop/" in text]
    limit = int(PATCH_LIMIT * share)
    shown = show("patch", "".join(texts), share)
    assert len(shown.text) <= limit
    assert bool(shown.left_out) == (shown.text != "".join(texts))
    if sum(map(len, source)) <= limit:
        assert all(text in shown.text for text in source)
        assert not (source and shown.source_unseen)
    else:
        assert shown.source_unseen


def test_a_committed_virtualenv_does_not_hide_the_fix():
    fix = added("shop/cart.py", 3)
    shown = show("patch", "".join(added(f"venv/lib/m{number}.py", 50) for number in range(2000)) + fix)
    assert fix in shown.text and not shown.source_unseen
    assert "vendored files" in shown.left_out[0] and len("".join(shown.left_out)) < 500


@given(st.text(), st.sampled_from(["task", "patch", "test_output"]), st.floats(0.0001, 0.01))
def test_any_text_fits(text, name, share):
    limit = {"task": TEXT_LIMIT, "patch": PATCH_LIMIT, "test_output": LOG_LIMIT}[name]
    assert len(show(name, text * 20, share + 0.001).text) <= limit * (share + 0.001)


def test_a_long_log_keeps_failing_names_and_tracebacks():
    noise = "collecting ...\r\n" * 4000
    failure = 'Traceback (most recent call last):\r\n  File "cart.py", line 3\r\nKeyError: 7\r\n'
    shown = show("test_output", f"{noise}{failure}FAILED tests/test_cart.py::test_total\r\n{noise}").text
    assert "test_total" in shown and "KeyError: 7" in shown and "collecting" not in shown


@given(st.text())
def test_a_text_cannot_close_its_own_fence(text):
    hostile = text + fence("task", text)
    fenced = fence("task", hostile)
    assert fenced.count(fenced.rpartition("\n")[2]) == 1


def test_only_vendors_keys_are_masked():
    code = 'password = "hunter2"\nlabel = "task-' + "a" * 40 + '"\n'
    assert masked(code + "sk-ant-" + "x" * 30) == code + "[secret removed]"


@pytest.mark.parametrize("name", ["pool", "tune", "verified", "odd"])
def test_every_real_row_fits_and_small_patches_are_untouched(real_data, name):
    for attempt in load_attempts(real_data / f"{name}.jsonl"):
        assert len(show("task", attempt.problem_statement).text) <= TEXT_LIMIT
        assert len(show("test_output", attempt.test_output).text) <= LOG_LIMIT
        for patch in (attempt.model_patch, attempt.gold_patch):
            shown = show("patch", patch)
            assert len(shown.text) <= PATCH_LIMIT
            assert shown.text == patch if len(patch) <= PATCH_LIMIT else shown.left_out, attempt.id
