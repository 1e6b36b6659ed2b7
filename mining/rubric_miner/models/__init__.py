"""The one door to chat models: `ask` takes typed requests and gives checked answers or named failures."""

from rubric_miner.models.door import ask
from rubric_miner.models.model import Model
from rubric_miner.models.request import Answer, Failure, Reply, Request
from rubric_miner.models.workspace import Workspace

__all__ = ["Answer", "Failure", "Model", "Reply", "Request", "Workspace", "ask"]
