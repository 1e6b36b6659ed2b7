"""The one door to chat models: `ask` takes typed requests and gives checked answers or named failures."""

from rubric_miner.models.door import ask, preflight
from rubric_miner.models.estimates import DryRun, Estimate, estimate
from rubric_miner.models.faults import OutOfCredit
from rubric_miner.models.model import Model, default_model
from rubric_miner.models.request import Answer, Failure, Reply, Request
from rubric_miner.models.workspace import Workspace

__all__ = [
    "Answer",
    "DryRun",
    "Estimate",
    "Failure",
    "Model",
    "OutOfCredit",
    "Reply",
    "Request",
    "Workspace",
    "ask",
    "default_model",
    "estimate",
    "preflight",
]
