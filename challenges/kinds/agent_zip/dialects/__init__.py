"""Other model APIs, which the broker translates to and from chat completions, so one budget covers all."""
