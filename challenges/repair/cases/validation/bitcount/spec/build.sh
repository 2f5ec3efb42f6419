make
cp bitcount "$DIST"
