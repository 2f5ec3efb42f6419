"""The contracts for challenges that take claims: work that was done elsewhere, with its evidence."""
