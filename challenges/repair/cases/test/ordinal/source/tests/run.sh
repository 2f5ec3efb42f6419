test "$(python dist/ordinal.pyz 1 2 3 4)" = "1st 2nd 3rd 4th"
