"""The never-execute loop: mini-swe-agent, with a judge's verdict in place of running code."""

import os

# Read when mini-swe-agent and LiteLLM are imported: no banner, no stray .env file, and no downloads.
for _name, _value in {
    "MSWEA_SILENT_STARTUP": "1",
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
}.items():
    os.environ.setdefault(_name, _value)
