"""The evidence lab: one shot at a frozen brief, handed in with its evidence."""
