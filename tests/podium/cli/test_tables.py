from rich.console import Console

from podium.cli.tables import tables


def test_a_narrow_terminal_loses_the_last_columns_and_not_the_names():
    columns = [{"key": str(each), "label": f"Metric{each}", "decimals": None} for each in range(12)]
    row = {
        "rank": 1,
        "team": "Example: rule based",
        "team_id": 1,
        "house": False,
        "baseline": "",
        "division": "",
    }
    table = {"title": "Standings", "grouped": False, "columns": columns, "rows": [row]}
    console = Console(width=80, record=True)
    console.print(*tables({"phase": "main", "tables": {"standings": table}}, ["standings"], 80))
    text = console.export_text()
    assert ("Example: rule based" in text, "Metric3" in text, "Metric4" in text, "…" in text) == (
        True,
        True,
        False,
        False,
    )
