make
cp caesar "$DIST"
