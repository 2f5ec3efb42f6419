test "$(echo Abz | dist/caesar 1)" = Bca
