"""Tournaments: round robins, Swiss stages and knockouts. A stage is a phase with such a schedule."""
