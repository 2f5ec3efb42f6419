test "$(printf Hi | dist/hexbytes)" = 4869
