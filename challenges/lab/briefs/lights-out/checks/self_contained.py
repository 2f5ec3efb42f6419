"""Looks for anything that the page would load."""

import re
import sys
from pathlib import Path

page = Path("artifacts/index.html").read_text(errors="replace")
loaded = re.findall(
    r"""(?:\b(?:src|href)\s*=|url\(|@import)\s*["']?(?!["']|data:|blob:|#)([^\s"')>]+)""", page
)
print(f"It loads: {', '.join(loaded)}" if loaded else f"Its {len(page):,} characters name nothing to load.")
sys.exit(bool(loaded))
