test "$(dist/ruler 6)" = "----+-"
