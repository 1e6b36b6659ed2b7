"""The groups of `scripts/benchmark.py`. Each prints rows of a Markdown table."""
