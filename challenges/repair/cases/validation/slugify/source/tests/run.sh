test "$(dist/slugify "Hello, World")" = hello-world
