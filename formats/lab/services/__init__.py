"""Every change to briefs and claims."""
