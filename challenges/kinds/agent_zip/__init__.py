"""The submission kind in which a team hands in a whole agent."""
