"""Thin adapters over `Judge` and `Library`. Each loads on first use, and only then needs its extra."""

from importlib import import_module
from typing import TYPE_CHECKING

from rubric_miner.records.errors import missing_extra

if TYPE_CHECKING:
    from rubric_miner.integrations.agent.environment import NeverExecute as NeverExecute
    from rubric_miner.integrations.agent.instances import Instance as Instance
    from rubric_miner.integrations.agent.instances import read_instances as read_instances
    from rubric_miner.integrations.agent.runs import run_agent as run_agent
    from rubric_miner.integrations.agent.shell import runs_code as runs_code
    from rubric_miner.integrations.completions import find_diff as find_diff
    from rubric_miner.integrations.http_server import create_app as create_app
    from rubric_miner.integrations.http_server import serve_http as serve_http
    from rubric_miner.integrations.inspect_scorer import judge_scorer as judge_scorer
    from rubric_miner.integrations.mcp_server import create_mcp as create_mcp
    from rubric_miner.integrations.ray_data import grade_dataset as grade_dataset
    from rubric_miner.integrations.service import Service as Service
    from rubric_miner.integrations.trl_reward import JudgeReward as JudgeReward

# Name: its module, and the extra that the module needs.
_HOMES = {
    "Instance": ("agent.instances", "agent"),
    "JudgeReward": ("trl_reward", "trl"),
    "NeverExecute": ("agent.environment", "agent"),
    "Service": ("service", "serve"),
    "create_app": ("http_server", "serve"),
    "create_mcp": ("mcp_server", "mcp"),
    "find_diff": ("completions", "trl"),
    "grade_dataset": ("ray_data", "ray"),
    "judge_scorer": ("inspect_scorer", "inspect"),
    "read_instances": ("agent.instances", "agent"),
    "run_agent": ("agent.runs", "agent"),
    "runs_code": ("agent.shell", "agent"),
    "serve_http": ("http_server", "serve"),
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module, extra = _HOMES[name]
    try:
        return getattr(import_module(f"{__name__}.{module}"), name)
    except ModuleNotFoundError as error:
        raise missing_extra(extra, error.name) from error
