"""Formats numbers for pages and terminals."""


def figure(value: object, decimals: int | None = None) -> str:
    match value:
        case None:
            return "\N{EN DASH}"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float() if isinstance(decimals, int):
            return f"{value:z,.{decimals}f}"
        case float():
            return f"{value:,.10g}"
        case dict():
            parts = (f"{key}: {figure(each)}" for key, each in value.items() if each not in ("", []))
            return f"({', '.join(parts)})"
        case list() | tuple():
            return ", ".join(map(figure, value))
    return str(value)
