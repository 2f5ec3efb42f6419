make
cp hexbytes "$DIST"
