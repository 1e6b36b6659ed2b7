import json
import os
import time
from pathlib import Path

import pytest
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models.test_models import DeterministicModel, make_output

from rubric_miner import InputError, Judge, Paused, RubricMinerError, Workspace
from rubric_miner.integrations import Instance, NeverExecute, read_instances, run_agent
from rubric_miner.measure import compare_runs, diagnose_verdicts, read_log
from rubric_miner.pool import import_pool
from tests.integrations.agent_server import SUBMIT
from tests.loopback import KEY

TASK = Instance(instance_id="shop-1", problem_statement="The total is always 0. {{ braces }}")
OTHER = Instance(instance_id="shop-2", problem_statement="The total ignores the items.")
CHECK = "sh check.sh"
BREAK = "sed -i 's/return 0/return 1  # BUG siblings/' shop/cart.py"
MEND = "sed -i 's/return .*/return sum(items)/' shop/cart.py"


class ByTurn(DeterministicModel):
    def query(self, messages, **settings):
        return self.config.outputs[sum(message["role"] == "assistant" for message in messages)]


def playing(*commands):
    turns = list(enumerate([*commands, SUBMIT], 1))
    return lambda: ByTurn(outputs=[make_output(f"Turn {n}.", [{"command": c}]) for n, c in turns])


def observations(name="shop-1"):
    messages = json.loads(Path(f"run/{name}/{name}.traj.json").read_text())["messages"]
    return [
        message["extra"]["raw_output"] for message in messages if "raw_output" in message.get("extra", {})
    ]


def predictions():
    return json.loads(Path("run/preds.json").read_text())


def test_the_judge_arm_edits_for_real_and_never_runs_code(repo, canary, library, scripted_model):
    server = scripted_model()
    script = playing(CHECK, f"{BREAK} && {CHECK}", f"cat shop/cart.py | {CHECK}", MEND, CHECK)
    judge = Judge(server.model, library=library, written_criteria=True)
    run_agent([TASK], script, "run", repo=repo, judge=judge)

    empty, broken, again, _, mended = observations()
    assert not canary.exists()
    assert "Violated: The patch changes something" in empty
    assert "first part of this command ran" in broken and "Violated: Update every sibling" in broken
    assert "Violated: Update every sibling" in again and "It returns a constant" not in again
    assert mended.endswith("Reward: 1.00")
    assert server.stages() == {"criteria": 1, "grade": 2}
    assert "+    return sum(items)" in predictions()["shop-1"]["model_patch"]

    *verdicts, totals = read_log("run/verdicts.jsonl")
    assert [(line.step, line.next_message) for line in verdicts] == [
        (n, f"Turn {n + 1}.") for n in (1, 2, 3, 5)
    ]
    assert verdicts[1].patch_hash == verdicts[2].patch_hash != verdicts[3].patch_hash == totals.patch_hash
    assert (totals.agent_calls, totals.run, totals.instance_id) == (6, "run", "shop-1")
    assert '"verdicts":4' in diagnose_verdicts("run/verdicts.jsonl").model_dump_json()


def test_an_episode_keeps_its_criteria_and_counts_each_cost_once(repo, library, scripted_model):
    server, workspace = scripted_model(), Workspace()
    judge = Judge(server.with_settings(price=(1, 1), workspace=workspace), library=library, k=1)
    locks = "echo 'thread_lock.release(); mutex.release()' > locks.py"
    [episode] = run_agent([TASK], playing(BREAK, CHECK, CHECK, locks, CHECK), "run", repo=repo, judge=judge)
    first, repeat, last, _ = episode.log
    assert [each.criterion for each in first.findings] == [each.criterion for each in last.findings]
    assert repeat.cost == 0
    assert first.cost + last.cost == pytest.approx(workspace.shared("budget", None).spent)


@pytest.mark.parametrize(
    ("channel", "shown"), [("check", "- Look for siblings."), ("location", "(at shop/cart.py::cart_total)")]
)
def test_channels(repo, library, scripted_model, channel, shown):
    judge = Judge(scripted_model().model, library=library)
    run_agent([TASK], playing(BREAK, CHECK), "run", repo=repo, judge=judge, channel=channel)
    assert shown in observations()[1]


@pytest.mark.parametrize(("arm", "runs"), [("interpreter", True), ("noexec", False)])
def test_the_other_arms(repo, canary, arm, runs):
    run_agent([TASK], playing(CHECK), "run", repo=repo, arm=arm)
    assert canary.exists() == ("checked for real" in observations()[0]) == runs
    assert "Reward" not in observations()[0]


def test_an_edit_that_is_not_made_is_reported(repo):
    [episode] = run_agent([TASK], playing(f"{CHECK}; {MEND}"), "run", repo=repo, arm="noexec")
    assert episode.model_patch == "" and "not run. It changed no file" in observations()[0]


def test_edits_are_not_left_in_a_stash_whose_pop_is_withheld(repo):
    script = playing(MEND, f"git stash && {CHECK}; git stash pop")
    [episode] = run_agent([TASK], script, "run", repo=repo, arm="noexec")
    assert "sum(items)" in episode.model_patch


def test_the_patch_applies_and_the_users_repository_is_untouched(repo, git, monkeypatch):
    (repo / "check.sh").write_text("staged\n")
    git(repo, "add", "check.sh")
    before = {path: path.read_bytes() for path in repo.rglob("*") if path.is_file()}
    edits = [
        "echo new > 'née w.py'",
        "printf '\\0\\1' > data.bin",
        "sed -i s/two/2/ windows.txt",
        "rm check.sh",
    ]
    with monkeypatch.context() as variables:
        variables.setenv("GIT_DIR", str(repo / ".git"))
        [plain] = run_agent([TASK], playing(*edits, "git add ."), "run", repo=repo, arm="noexec")
    [latin] = run_agent([OTHER], playing("sed -i s/old/new/ latin.txt"), "run", repo=repo, arm="noexec")
    assert before == {path: path.read_bytes() for path in repo.rglob("*") if path.is_file()}

    git(repo, "reset", "--hard")
    for each in predictions().values():
        assert each.keys() == {"instance_id", "model_name_or_path", "model_patch"}
        git(repo, "apply", input=each["model_patch"].encode())
    assert (repo / "née w.py").read_text() == "new\n" and (repo / "data.bin").read_bytes() == b"\0\1"
    assert (repo / "windows.txt").read_bytes() == b"one\r\n2\r\n" and not (repo / "check.sh").exists()
    assert (repo / "latin.txt").read_bytes() == b"caf\xe9\nnew\n"
    assert "+2\r\n" in plain.model_patch and "binary patch" in latin.model_patch


def test_wrapping_your_own_environment_leaves_its_index_alone(repo, scripted_model):
    index = (repo / ".git/index").read_bytes()
    server = scripted_model()
    control = NeverExecute(LocalEnvironment(cwd=str(repo)), "Fix the total.", Judge(server.model))
    result = control.execute({"command": "echo 'x = 1  # BUG extras' > shop/new.py && pytest"})
    assert "Violated" in result["output"] and "shop/new.py" in server.asked[-1][0][-1]
    assert (repo / ".git/index").read_bytes() == index


def test_gits_hooks_do_not_run(repo, git, canary, scripted_model):
    git(repo, "config", "core.hooksPath", "hooks")
    (repo / "hooks").mkdir()
    for hook in (repo / "hooks/post-checkout", repo / "hooks/post-index-change"):
        hook.write_text(f"#!/bin/sh\ntouch {canary}\n")
        hook.chmod(0o755)
    control = NeverExecute(LocalEnvironment(cwd=str(repo)), "Fix the total.", Judge(scripted_model().model))
    assert "Reward" in control.execute({"command": f"git checkout -b fix && {MEND} && pytest"})["output"]
    assert not canary.exists()
    git(repo, "checkout", "-b", "by-hand")
    assert canary.exists()


def test_a_key_that_the_agent_reads_from_a_file_is_hidden(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    (tmp_path / "profile").write_text(f"export OPENAI_API_KEY={KEY}")
    run_agent([TASK], playing(f"cat {tmp_path}/profile"), "run", repo=repo, arm="noexec")
    assert observations()[0] == "export OPENAI_API_KEY=[hidden]"


def test_the_agent_sees_no_key_and_no_later_commit(repo, git, monkeypatch):
    base = git(repo, "rev-parse", "HEAD").decode().strip()
    git(repo, "commit", "--allow-empty", "-m", "The real fix")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    task = TASK.model_copy(update={"repo": "acme/shop", "base_commit": base})
    run_agent([task], playing("git log --all", "env"), "run", repo=repo.parent, arm="interpreter")
    history, variables = observations()
    assert "Start" in history and "real fix" not in history
    assert "PATH=" in variables and KEY not in variables


def test_a_run_resumes_without_repeating_episodes(repo, scripted_model):
    server = scripted_model()

    def run(instances, offline):
        judge = Judge(server.with_settings(workspace=Workspace(offline=offline)))
        return run_agent(instances, playing(BREAK, CHECK), "run", repo=repo, judge=judge, workers=2)

    [first] = run([TASK], offline=False)
    with pytest.raises(Paused, match="1 episode"):
        run([TASK, OTHER], offline=True)
    assert list(predictions()) == ["shop-1"]
    assert run([TASK, OTHER], offline=False)[0] == first
    assert [line.instance_id for line in read_log("run/verdicts.jsonl")] == ["shop-1"] * 2 + ["shop-2"] * 2

    with pytest.raises(InputError, match="other settings"):
        run_agent([TASK], playing(), "run", repo=repo, arm="noexec")
    with pytest.raises(InputError, match="another task"):
        run([OTHER.model_copy(update={"instance_id": "shop-1"})], offline=False)
    assert list(predictions()) == ["shop-1", "shop-2"]


def test_analyze_compares_the_arms(repo, scripted_model):
    run_agent([TASK], playing(CHECK), "floor", repo=repo, arm="noexec")
    run_agent([TASK], playing(MEND, CHECK), "judged", repo=repo, judge=Judge(scripted_model().model))
    Path("floor.json").write_text('{"resolved_ids": [], "unresolved_ids": ["shop-1"]}')
    Path("judged.json").write_text('{"resolved_ids": ["shop-1"], "unresolved_ids": []}')
    compared = compare_runs(["floor/verdicts.jsonl", "judged/verdicts.jsonl"], ["floor.json", "judged.json"])
    calls = [(run.run, run.agent_calls.value, run.judge_calls.value) for run in compared.runs]
    assert calls == [("floor", 2, 0), ("judged", 3, 1)]


def test_a_judge_fault_is_no_reward(repo, scripted_model):
    judge = Judge(scripted_model(grade=lambda parts: {"junk": 1}).model)
    [episode] = run_agent([TASK], playing(BREAK, CHECK), "run", repo=repo, judge=judge)
    assert "No verdict" in observations()[1] and episode.log[0].reward is None


def test_the_step_limit_keeps_the_patch(repo):
    [episode] = run_agent([TASK], playing(MEND, "ls"), "run", repo=repo, arm="noexec", steps=1)
    assert episode.exit_status == "LimitsExceeded" and "sum(items)" in episode.model_patch


def test_containers_through_a_stand_in_for_docker(repo, tmp_path, monkeypatch):
    (stand_in := tmp_path / "bin" / "docker").parent.mkdir()
    stand_in.write_text(
        f'#!/bin/bash\ncase $1 in run) echo "$@" > {tmp_path}/started; echo container;;\n'
        f'exec) cd {repo}; bash -c "${{@: -1}}";; esac\n'
    )
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", f"{stand_in.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("MSWEA_DOCKER_EXECUTABLE", str(stand_in))
    task = TASK.model_copy(update={"instance_id": "acme__Shop-1"})
    [episode] = run_agent([task], playing(MEND), "run", docker=True, arm="noexec")
    assert "sum(items)" in episode.model_patch
    assert (
        "--network=none docker.io/swebench/sweb.eval.x86_64.acme_1776_shop-1" in Path("started").read_text()
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"instance_id": "../up", "problem_statement": "x"}], "line 1: instance_id"),
        ([{"instance_id": "a", "problem_statement": " "}], "line 1: problem_statement"),
        ([{"instance_id": "a", "problem_statement": "x"}] * 2, "listed 2 times"),
        ([{"instance_id": "a", "problem_statement": "x", "base_commit": "f" * 40}], "has no commit"),
        ([], "no instances"),
    ],
)
def test_bad_instances_are_refused_before_any_work(repo, rows, cause):
    Path("tasks.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with pytest.raises(InputError, match=cause):
        run_agent(read_instances("tasks.jsonl"), playing(), "run", repo=repo, arm="noexec")
    assert not Path("run").exists()


def test_a_folder_of_other_files_is_not_written_to(repo):
    with pytest.raises(InputError, match="holds other files"):
        run_agent([TASK], playing(), repo, repo=repo, arm="noexec")


def test_a_runs_predictions_import_as_a_pool(repo):
    run_agent([TASK], playing(MEND), "run", repo=repo, arm="noexec")
    Path("tasks.jsonl").write_text(TASK.model_dump_json())
    Path("report.json").write_text('{"resolved_ids": ["shop-1"], "unresolved_ids": []}')
    import_pool(["run/preds.json"], Path("pool.jsonl"), labels=["report.json"], tasks=["tasks.jsonl"])
    assert "sum(items)" in json.loads(Path("pool.jsonl").read_text())["model_patch"]


@pytest.mark.slow
class TestWithLiteLLM:
    @pytest.fixture
    def agent(self, cli, repo):
        Path("task.txt").write_text(TASK.problem_statement)
        return lambda *options: cli("agent", "--task", "task.txt", "--repo", repo, "-o", "run", *options)

    def test_an_own_server_gets_no_key(self, agent, agent_server, scripted_model, canary, monkeypatch):
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        policy = agent_server(MEND, CHECK)
        ran = agent("--agent", policy.spec, "--judge", scripted_model().spec, "--json")
        assert ran.code == 0 and json.loads(ran.out)["verdicts"] == 1 and not canary.exists()
        assert "Reward: 1.00" in policy.calls[-1][1]["messages"][-1]["content"]
        assert KEY not in str(policy.calls)

    @pytest.mark.parametrize("spec", ["anthropic:claude-haiku-5-5", "openai:unlisted"])
    def test_hosted_agents_are_priced(self, agent, agent_server, monkeypatch, spec):
        (policy := agent_server(MEND)).host(monkeypatch)
        ran = agent("--agent", spec, "--arm", "noexec", "--price", f"{spec}=1,10")
        assert ran.code == 0 and "$0.0040" in ran.out
        assert KEY in str(policy.calls[0][0]) and KEY not in Path("run/task/task.traj.json").read_text()

    def test_openais_reasoning_models_get_their_tools_through_the_responses_api(
        self, agent, agent_server, monkeypatch
    ):
        (policy := agent_server(MEND)).host(monkeypatch)
        errors = [(429, "insufficient_quota"), None, (429, "Slow down")]
        policy.error = lambda body: errors and errors.pop()
        options = ("--agent", "openai:gpt-6.2-sol", "--agent-effort", "low", "--arm", "noexec")
        stopped, resumed = agent(*options), agent(*options)
        assert "Add credit" in stopped.err and "$0.0060" in resumed.out and len(policy.calls) == 4
        assert all(body["max_output_tokens"] == 25_000 for _, body in policy.calls)

    def test_the_budget_covers_the_agent(self, agent, agent_server):
        policy = agent_server(*["ls"] * 50)
        options = ("--price", "1,10", "--agent-max-tokens", 100, "--max-cost", 0.02)
        assert agent("--agent", policy.spec, "--arm", "noexec", *options).code == 3
        assert 0 < len(policy.calls) * 0.002 <= 0.02 and predictions() == {}

    def test_an_episode_that_outlasts_a_budget_resumes_and_pays_for_no_reply_twice(self, agent, agent_server):
        policy = agent_server("pwd", "", *["ls"] * 12)

        def edit_by_absolute_path(body):
            if len(body["messages"]) == 4:
                folder = json.loads(body["messages"][-1]["content"])["output"].strip()
                policy.commands[1] = MEND.replace("shop/", f"{folder}/shop/")

        policy.error = edit_by_absolute_path
        options = ("--price", "0,20", "--agent-max-tokens", 100, "--max-cost", 0.013)
        runs = [agent("--agent", policy.spec, "--arm", "noexec", *options) for _ in range(3)]
        assert [ran.code for ran in runs] == [3, 3, 0] and "$0.03" in runs[-1].out
        assert len(policy.calls) == 15 and "sum(items)" in predictions()["task"]["model_patch"]

    @pytest.mark.parametrize(("provider", "path"), [("openai", "/v1"), ("anthropic", "")])
    def test_an_own_server_gets_only_its_own_credentials(
        self, agent, agent_server, monkeypatch, provider, path
    ):
        monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", f"x-gateway: {KEY}")
        policy = agent_server()
        spec = f"{provider}:mine@{policy.url.replace('//', '//me:pw@')}{path}"
        assert agent("--agent", spec, "--arm", "noexec").code == 0
        [(headers, body)] = policy.calls
        assert headers["authorization"] == "Basic bWU6cHc=" and KEY not in str(headers)
        assert body.get("max_tokens") != 25_000

    def test_a_redirect_does_not_take_the_key_elsewhere(self, agent, agent_server, monkeypatch):
        policy, elsewhere = agent_server(), agent_server()
        policy.host(monkeypatch)
        policy.error, policy.location = lambda body: (307, "Moved"), f"{elsewhere.url}/v1/messages"
        ran = agent("--agent", "anthropic:claude-haiku-5-5", "--arm", "noexec")
        assert ran.code == 2 and "redirects" in ran.err and not elsewhere.calls

    @pytest.mark.parametrize("spec", ["anthropic:claude-haiku-5-5", "openai:gpt-4.1"])
    def test_faults_are_retried_or_stop_the_run_as_for_any_call(self, agent, agent_server, monkeypatch, spec):
        (policy := agent_server()).host(monkeypatch)
        errors = [(429, "insufficient_quota"), (500, "Oops"), (429, "Slow down")]
        policy.error = lambda body: errors and errors.pop()
        ran = agent("--agent", spec, "--arm", "noexec")
        assert ran.code == 1 and "Add credit" in ran.err and len(policy.calls) == 3

    def test_each_attempt_that_times_out_counts_against_the_budget(self, agent, agent_server):
        policy = agent_server()
        policy.error = lambda body: time.sleep(0.5)
        options = ("--price", "0,10", "--max-cost", 0.6, "--agent-timeout", 0.2)
        assert agent("--agent", policy.spec, "--arm", "noexec", *options).code == 3
        assert len(policy.calls) == 2

    def test_a_reply_without_choices_is_asked_again(self, repo, agent_server):
        policy = agent_server(MEND)
        route, junk = policy.route, [(200, {"choices": []})]
        policy.route = lambda *request: junk.pop() if junk else route(*request)
        [episode] = run_agent([TASK], policy.spec, "run", repo=repo, arm="noexec")
        assert episode.exit_status == "Submitted" and not junk

    def test_a_full_context_ends_the_episode_with_its_patch(self, repo, agent_server):
        policy = agent_server(MEND)
        policy.error = lambda body: (
            len(body["messages"]) > 2 and (400, "This model's maximum context length is 9")
        )
        [episode] = run_agent([TASK], policy.spec, "run", repo=repo, arm="noexec")
        assert episode.exit_status == "ContextExceeded" and "sum(items)" in episode.model_patch

    def test_a_failed_call_is_no_prediction(self, repo, agent_server, monkeypatch):
        (policy := agent_server()).host(monkeypatch)
        policy.error = lambda body: (401, f"Incorrect API key provided: {KEY}")
        with pytest.raises(RubricMinerError, match="unfinished") as failure:
            run_agent([TASK], "anthropic:claude-haiku-5-5", "run", repo=repo, arm="noexec")
        assert predictions() == {}
        assert KEY not in str(failure.value) + Path("run/shop-1/shop-1.traj.json").read_text()
