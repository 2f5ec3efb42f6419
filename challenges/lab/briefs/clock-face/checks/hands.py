"""Measures where the hands point."""

import math
import sys
from xml.etree import ElementTree

DUE = {"hour": 305, "minute": 60}

hands = {each.get("id"): each for each in ElementTree.parse("artifacts/clock.svg").iter()}
errors = []
for name, due in DUE.items():
    x1, y1, x2, y2 = (float(hands[name].attrib[key]) for key in ("x1", "y1", "x2", "y2"))
    angle = math.degrees(math.atan2(x2 - x1, y1 - y2)) % 360
    print(
        f"The {name} hand starts at ({x1:g}, {y1:g}) and points to {angle:.1f} degrees. It should be {due}."
    )
    errors.append(abs(angle - due) > 0.5 or (x1, y1) != (100, 100) or "transform" in hands[name].attrib)
sys.exit(any(errors))
