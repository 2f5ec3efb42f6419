test "$(echo one two | dist/linecount)" = "1 2 8"
