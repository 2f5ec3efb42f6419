make
cp walker "$DIST"
