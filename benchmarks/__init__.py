"""Time Likelihood Lab beside its peers: uv run --group bench python -m benchmarks [GROUP ...]"""
