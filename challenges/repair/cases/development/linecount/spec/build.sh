make
cp linecount "$DIST"
