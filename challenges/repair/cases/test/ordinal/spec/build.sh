PYTHONPATH=lib python -c "import ordinal"
python -m zipapp lib --main ordinal:main --output "$DIST/ordinal.pyz"
