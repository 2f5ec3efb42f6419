PYTHONPATH=lib python -c "import wheeltag"
python -m zipapp lib --main wheeltag:main --output "$DIST/wheeltag.pyz"
