test "$(printf a | dist/adler)" = 00620062
