"""One step of GRPO with the judge's score as the reward.

python examples/trl_grpo.py JUDGE LIBRARY POLICY    # such as HuggingFaceTB/SmolLM2-135M-Instruct
"""

import sys

import torch
from cart import PROMPT, TASK
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from rubric_miner import Judge
from rubric_miner.integrations import JudgeReward

judge, library, policy = sys.argv[1:]
gpu = torch.cuda.is_available()
GRPOTrainer(
    model=policy,
    reward_funcs=JudgeReward(Judge(judge, library=library)),
    train_dataset=Dataset.from_dict({"prompt": [PROMPT], "problem_statement": [TASK]}),
    args=GRPOConfig("grpo", max_steps=1, logging_steps=1, use_cpu=not gpu, bf16=gpu, report_to="none"),
).train()
