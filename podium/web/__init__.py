"""The public site that all formats share."""
