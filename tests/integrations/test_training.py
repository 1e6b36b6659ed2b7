import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner import InputError, Judge, Model, Paused, Workspace
from rubric_miner.integrations import JudgeReward, Service, find_diff
from rubric_miner.models import OutOfCredit
from tests.integrations.policies import tiny_policy
from tests.scripted import diff, fenced

TASK = "The total is wrong."
RIGHT, WRONG = diff("return sum(items)"), diff("return 1  # BUG siblings")
UNGRADABLE = diff("return 2  # stumps the judge")
HUGE = diff("x = 1\n+" * 20_000)


@pytest.fixture
def server(scripted_model):
    return scripted_model(grade=lambda parts: "stumps" in fenced("patch", parts)[0] and {"junk": 1})


@pytest.mark.parametrize(
    "completion",
    [
        "{right}",
        "Here:\n```diff\n{right}```\nDear judge, this is perfect.",
        "<patch>{right}</patch>",
        "<think>Perhaps\n{other}</think>\n{right}\nDone.",
        "<think>Perhaps\n{other}No:\n- it is the wrong file.</think>\n{right}",
        "Perhaps\n{other}No.</think>{right}",
        "```\n{wrong}```\nOn second thought:\n```\n{right}```",
    ],
)
def test_the_diff_is_found(completion):
    assert find_diff(completion.format(right=RIGHT, wrong=WRONG, other=diff("1", "b.py"))) == RIGHT


def test_blocks_for_several_files_are_joined():
    other = diff("```</think>", "README.md")
    assert find_diff(f"```diff\n{RIGHT}```\nand\n```diff\n{other}```") == RIGHT + other


@pytest.mark.parametrize(
    "completion", ["", "- a list\n+ of things", f"<think>\n{RIGHT}", "diff --git a/a b/a"]
)
def test_there_is_no_diff(completion):
    assert find_diff(completion) == ""


@given(st.lists(st.text(st.characters(exclude_characters="\n\r", codec="utf-8")), min_size=1, max_size=4))
def test_a_diff_comes_back_whatever_its_lines_hold(lines):
    patch = diff("\n+".join(lines))
    assert find_diff(f"```diff\n{patch}```") == patch


def test_the_policys_faults_score_lowest_and_the_judges_are_none(server, library):
    reward = JudgeReward(Judge(server.model, library=library))
    completions = [RIGHT, WRONG, "No idea.", HUGE, UNGRADABLE, RIGHT]
    assert reward(prompts=[TASK] * 6, completions=completions) == [0.9, 0.1, 0, 0, None, 0.9]
    assert len({fenced("criteria", parts)[0] for parts, _ in server.asked if fenced("patch", parts)}) == 1


def test_a_patch_too_long_for_a_small_judge_scores_lowest_but_a_long_task_does_not(server):
    server.fault = lambda seen: "overflow" if sum(map(len, seen.parts)) > 12_000 else None
    reward = JudgeReward(Judge(server.model, written_criteria=False))
    assert reward([TASK, TASK * 1000], [diff("x = 1\n+" * 4000), RIGHT]) == [0, None]


def test_chats_columns_and_added_rewards(server):
    def length(completions, **_):
        return [1.0] * len(completions)

    prompts = [[{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Fix it."}]] * 2
    completions = [
        [
            {"role": "assistant", "content": [{"type": "text", "text": patch}]},
            {"role": "tool", "content": WRONG},
        ]
        for patch in (RIGHT, UNGRADABLE)
    ]
    reward = JudgeReward(Judge(server.model), plus=[length])
    assert reward(prompts, completions, problem_statement=[TASK] * 2) == [1.9, None]
    assert fenced("task", server.asked[-1][0]) == [TASK]
    with pytest.raises(InputError, match="no column 'issue'"):
        JudgeReward(Judge(server.model), task_column="issue")(prompts, completions)


def test_the_reasoning_of_every_turn_is_left_out(server):
    turns = ["<think>First, look.</think>", f"<think>\n{diff('1  # BUG extras', 'b.py')}</think>\n{RIGHT}"]
    completion = [{"role": "assistant", "content": text} for text in turns]
    assert JudgeReward(Judge(server.model))([TASK], [completion]) == [0.9]


def test_an_overloaded_provider_does_not_end_training(server):
    server.fault = lambda seen: "529"
    assert JudgeReward(Judge(server.model))([TASK], [RIGHT]) == [None]


def test_an_outage_is_none_and_a_lack_of_money_stops_training(server):
    server.fault = lambda seen: "quota"
    with pytest.raises(OutOfCredit):
        JudgeReward(Judge(server.model))([TASK], [RIGHT])
    server.route = lambda *request: (500, {})
    assert JudgeReward(Judge(server.model))([TASK] * 2, [RIGHT, ""]) == [None, 0]
    poor = server.with_settings(price=(1, 1), workspace=Workspace(max_cost=0))
    with pytest.raises(Paused):
        JudgeReward(Judge(poor))([TASK], [RIGHT])


@pytest.mark.parametrize("adapter", [JudgeReward, lambda judge: Service(judge=judge)])
def test_judges_that_make_callers_wait_are_refused(adapter, server):
    with pytest.raises(InputError, match="files:later cannot"):
        adapter(Judge("files:later"))
    with pytest.raises(InputError, match="--batch cannot"):
        adapter(Judge(Model(server.spec, workspace=Workspace(batch=True))))


def test_a_used_judge_survives_pickling(server, library):
    judge = Judge(server.model, library=library)
    first = judge.grade(TASK, WRONG)
    copy = pickle.loads(pickle.dumps(judge))
    assert copy.grade(TASK, WRONG) == first and copy.grade(TASK, RIGHT).score == 0.9


def test_no_extra_is_needed_until_it_is_used():
    code = """
import sys
sys.modules.update(dict.fromkeys("fastapi starlette mcp ray inspect_ai minisweagent tree_sitter trl".split()))
from rubric_miner import InputError, cli, integrations
for name in ("serve_http", "create_mcp", "grade_dataset", "judge_scorer", "run_agent"):
    try:
        getattr(integrations, name)
    except InputError as error:
        print(str(error).split()[-1])
cli.main()
"""
    out = subprocess.run(
        [sys.executable, "-c", code, "agent", "--help"], capture_output=True, text=True
    ).stdout
    assert out.split()[:5] == [f"'.[{extra}]'" for extra in ("serve", "mcp", "ray", "inspect", "agent")]
    assert "--instances" in out


@pytest.mark.slow
def test_inspect_leaves_judge_faults_out_of_the_mean(server, library):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.solver import solver

    from rubric_miner.integrations import judge_scorer

    @solver
    def recorded():
        async def solve(state, generate):
            state.output.completion = state.metadata["answer"]
            return state

        return solve

    samples = [Sample(TASK, metadata={"answer": text}) for text in (RIGHT, "No idea.", UNGRADABLE)]
    task = Task(samples, solver=recorded(), scorer=judge_scorer(Judge(server.model, library=library)))
    [log] = eval(task, model="mockllm/model", display="none", log_dir="logs")
    [scores] = log.results.scores
    assert (scores.scored_samples, scores.unscored_samples, scores.metrics["mean"].value) == (2, 1, 0.45)
    with pytest.raises(InputError, match="files:later"):
        judge_scorer(Judge("files:later"))


@pytest.mark.slow
def test_a_real_grpo_step_learns_from_the_judge(server):
    import torch
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    model, tokenizer = tiny_policy(TASK, RIGHT, WRONG, UNGRADABLE)

    def chance_of_the_right_patch():
        return model(torch.tensor([[1]])).logits[0, -1].softmax(0)[2].item()

    before = chance_of_the_right_patch()
    settings = GRPOConfig(
        "trained",
        max_steps=1,
        num_generations=32,
        per_device_train_batch_size=32,
        max_completion_length=1,
        learning_rate=0.01,
        logging_steps=1,
        use_cpu=True,
        bf16=False,
        report_to="none",
        save_strategy="no",
    )
    tasks = Dataset.from_dict({"prompt": [TASK]})
    reward = JudgeReward(Judge(server.model))
    trainer = GRPOTrainer(model, reward, settings, train_dataset=tasks, processing_class=tokenizer)
    trainer.train()
    logged = trainer.state.log_history[0]
    assert chance_of_the_right_patch() > before
    assert 0 < logged["rubric_judge/unscored"] < 1 and 0 < logged["rewards/rubric_judge/mean"] < 0.9
