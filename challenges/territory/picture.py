"""Draws one tick of a match for a terminal. Each character shows two cells, one above the other."""

from itertools import zip_longest

from challenges.territory.engine import FREE, WALL, Ground

# The 256-colour terminal codes for each seat's land and its paler trail.
COLOURS = ((26, 117), (166, 223), (29, 121), (162, 218), (136, 229), (92, 183), (30, 123), (124, 210))
BACKDROP = {FREE: 236, WALL: 232}
HEAD = 231
RESET = "\x1b[0m"


def picture(ground: Ground) -> str:
    palette = dict(zip((bot.mark for bot in ground.bots), COLOURS, strict=False))
    lands = BACKDROP | {mark: land for mark, (land, _) in palette.items()}
    cells = [
        [lands[land] if trail == FREE else palette[trail][1] for land, trail in zip(*rows, strict=True)]
        for rows in zip(ground.land.tolist(), ground.trails.tolist(), strict=True)
    ]
    for bot in ground.bots:
        if bot.is_alive:
            cells[bot.y][bot.x] = HEAD
    lines = [
        "".join(f"\x1b[38;5;{top};48;5;{bottom}m▀" for top, bottom in zip(*pair, strict=True)) + RESET
        for pair in zip(cells[:-1:2], cells[1::2], strict=True)
    ]
    legend = [f"Tick {ground.tick} of {ground.terms.ticks}", ""] + [
        f"\x1b[38;5;{lands[bot.mark]}m██{RESET} {chr(bot.mark)} {100 * bot.land / ground.cells:5.1f}%"
        for bot in ground.bots
    ]
    return "\n".join(f"{line}  {note}" for line, note in zip_longest(lines, legend, fillvalue=""))
