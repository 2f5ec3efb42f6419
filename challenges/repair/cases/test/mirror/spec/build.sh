make
cp mirror "$DIST"
