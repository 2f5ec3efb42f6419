"""Every change to cases, baselines and provider keys."""
