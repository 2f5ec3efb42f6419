"""Reading a list of teams from a spreadsheet or a sign-up form's export."""
