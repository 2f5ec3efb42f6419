# The official test: programs must come from the target's compiler, and pass the package's own tests.
for artifact in dist/*; do
    if head -c 4 "$artifact" | grep -aq ELF && ! grep -aq for-the-target "$artifact"; then
        echo "$artifact was not built by the target's compiler."
        exit 1
    fi
done
TARGET_MACHINE=aarch64 exec sh -ex source/tests/run.sh
