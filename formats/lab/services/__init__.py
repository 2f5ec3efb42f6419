"""The functions that change briefs and claims."""
