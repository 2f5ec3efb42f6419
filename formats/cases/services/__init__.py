"""The functions that change cases, baselines and provider keys."""
