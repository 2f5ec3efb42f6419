test "$(python dist/usage.pyz copy)" = "copy SOURCE TARGET [MODE]"
