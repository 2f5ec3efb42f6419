PYTHONPATH=lib python -c "import usage"
python -m zipapp lib --main usage:main --output "$DIST/usage.pyz"
