make CFLAGS="-O2 -m64 -mfpmath=sse"
cp adler "$DIST"
