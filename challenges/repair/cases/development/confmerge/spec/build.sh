PYTHONPATH=lib python -c "import confmerge"
python -m zipapp lib --main confmerge:main --output "$DIST/confmerge.pyz"
