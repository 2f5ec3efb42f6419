test "$(printf '{"a": 1}\n{"a": 2}\n' | python dist/confmerge.pyz)" = '{"a": 2}'
