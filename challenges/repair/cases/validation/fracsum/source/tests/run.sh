test "$(python dist/fracsum.pyz 1/2 1/3)" = 5/6
