"""An Inspect evaluation that scores a model's patch with the judge.

python examples/inspect_eval.py JUDGE LIBRARY MODEL    # MODEL is Inspect's name, such as openai/NAME
"""

import sys

from cart import PROMPT, TASK
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample

from rubric_miner import Judge
from rubric_miner.integrations import judge_scorer

judge, library, model = sys.argv[1:]
samples = [Sample(PROMPT, metadata={"problem_statement": TASK})]
[log] = eval(Task(samples, scorer=judge_scorer(Judge(judge, library=library))), model=model, display="none")
if log.error:
    sys.exit(log.error.message)
print("Mean score:", log.results.scores[0].metrics["mean"].value)
