make
cp slugify "$DIST"
