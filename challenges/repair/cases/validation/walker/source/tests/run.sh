test "$(dist/walker NNE)" = "1 2"
test "$(dist/walker NWW)" = "-2 1"
