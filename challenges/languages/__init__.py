"""Programming languages: their definitions, detecting one from files, and compiling in a sandbox."""
