make
cp spread "$DIST"
