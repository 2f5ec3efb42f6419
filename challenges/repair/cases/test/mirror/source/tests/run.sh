test "$(printf abc | dist/mirror)" = cba
