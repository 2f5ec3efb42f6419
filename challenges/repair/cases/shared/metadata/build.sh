# The official build: the patches in patches/series, and then the recipe, with the target's compiler.
set -e
root=$PWD
cd source
for patch in $(grep -v '^#' ../patches/series); do
    echo "Applying $patch"
    git apply --verbose "../patches/$patch"
done
mkdir -p "$root/dist"
DIST=$root/dist TARGET_MACHINE=aarch64 HOST_PATH=$PATH PATH=$root/metadata/target:$PATH sh -ex ../spec/build.sh
