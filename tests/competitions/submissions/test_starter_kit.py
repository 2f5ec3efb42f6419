import io
import zipfile

import pytest

from challenges.files.kit import Kit
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition


@pytest.mark.parametrize(
    ("preset", "file", "phrases"),
    [
        (
            "frontier",
            "entry.py",
            ["podium pull", "waits 30 min", "Nobody wins a contested cell", "`ticks`: 300"],
        ),
        ("ladder", "entry.py", ["podium run territory entry.py --kit .", "not even you"]),
        ("agent-zip", "agent/agent.yaml", ["podium submit agent", "INTERFACE.md"]),
        ("lab", "entry/result.json", ["--briefs briefs", "One shot"]),
        ("season", "policies.toml", ["http://testserver/mcp", "## The office"]),
    ],
)
def test_every_format_has_a_kit_with_its_rules_and_commands_in_one_file(
    db, client, tmp_path, preset, file, phrases
):
    competition = create_competition(Definition.load(preset))
    content = client.get(f"/api/v1/competitions/{preset}/kit/").getvalue()
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    folder = tmp_path / f"{preset}-kit"
    guide = (folder / "AGENTS.md").read_text()
    expected = [*phrases, "podium login http://testserver", competition.rules.strip()]
    assert [phrase for phrase in expected if phrase not in guide] == []
    assert ("podium pull" in guide) == (preset == "frontier")
    assert (folder / file).is_file()
    assert bool(list(folder.glob("briefs/clock-face/*/prompt.md"))) == (preset == "lab")
    assert Kit.read(folder).challenge == competition.problems.first().challenge
