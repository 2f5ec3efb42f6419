PYTHONPATH=lib python -c "import armor"
python -m zipapp lib --main armor:main --output "$DIST/armor.pyz"
