"""Programming contests on problem packages: statements, verdicts for each case, and checks of solutions."""
