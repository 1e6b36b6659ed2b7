"""One episode of the never-execute loop, on a repository made for the purpose.

python examples/agent_loop.py JUDGE LIBRARY AGENT
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cart import SOURCE, TASK

from rubric_miner import Judge
from rubric_miner.integrations import Instance, run_agent

judge, library, agent = sys.argv[1:]
with TemporaryDirectory() as repo:
    Path(repo, "cart.py").write_text(SOURCE)
    for command in ("init", "add .", "-c user.name=cart -c user.email=cart@example.invalid commit -m Start"):
        subprocess.run(["git", *command.split()], cwd=repo, check=True, capture_output=True)
    tasks = [Instance(instance_id="cart", problem_statement=TASK)]
    [episode] = run_agent(tasks, agent, "runs/cart", repo=repo, judge=Judge(judge, library=library))

print("Rewards:", [line.reward for line in episode.log if line.is_verdict])
print(episode.model_patch)
