test "$(printf Hi | python dist/armor.pyz | head -n 2 | tail -n 1)" = SGk=
