PYTHONPATH=lib python -c "import fracsum"
python -m zipapp lib --main fracsum:main --output "$DIST/fracsum.pyz"
