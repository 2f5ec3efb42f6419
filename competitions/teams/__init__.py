"""Teams, their members, tokens, rosters and messages."""
