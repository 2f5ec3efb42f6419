test "$(dist/bitcount 255)" = 8
