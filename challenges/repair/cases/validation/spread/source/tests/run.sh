test "$(echo 1 3 | dist/spread)" = "2.00 1.00"
