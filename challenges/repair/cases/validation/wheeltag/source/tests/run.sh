test "$(python dist/wheeltag.pyz demo 1.0)" = demo-1.0-py3-none-linux_aarch64.whl
