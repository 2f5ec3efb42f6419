make
cp ruler "$DIST"
