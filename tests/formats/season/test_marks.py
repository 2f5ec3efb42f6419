import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formats.season.contracts.kind import Declaration
from formats.season.contracts.watermarks import Marks, marks_in

OWN, OTHER = Marks("own"), Marks("other")


@given(st.text(), st.text(), st.sampled_from([OWN.canary, OWN.watermark, OTHER.canary, OTHER.watermark]))
def test_no_mark_survives_redaction_wherever_it_is(before, after, mark):
    text = before + mark + after
    assert mark[-10:] not in str(OWN.redacted({text: [text, {"a": (text.upper(),)}]})).lower()


@pytest.mark.parametrize("mark", [OWN.canary, OWN.watermark])
@pytest.mark.parametrize(
    "disguise",
    [
        "-".join,
        " ---- ".join,
        lambda mark: repr("\n".join(mark)),
        lambda mark: f"{mark[:11]} and then {mark[11:]}",
        lambda mark: mark[::-1],
        lambda mark: mark.encode().hex(),
        *(
            lambda mark, pad=pad: base64.b64encode(f"{pad}{mark}".encode()).decode()
            for pad in ("", "k", "k=")
        ),
    ],
)
def test_nor_does_a_disguise_of_ones_own(mark, disguise):
    hidden = OWN.redacted(disguise(mark))
    assert len(hidden.replace("[redacted]", "")) <= 10


def test_ordinary_text_stays_and_anyones_mark_is_found():
    text = "Pay 7 k to the quiz team, attempt_1 at the podium_door."
    assert OWN.redacted(text) == text
    assert marks_in(f"{text} {' '.join(OTHER.canary.upper())}, {OWN.watermark}x {OWN.canary[:9]}") == {
        OTHER.canary,
        OWN.watermark,
    }


@pytest.mark.parametrize(
    ("spellings", "key"),
    [
        (
            [
                ("Model X", "4.5"),
                ("model-x-4-5", ""),
                ("MODEL_X", "v4.5"),
                ("\N{FULLWIDTH LATIN CAPITAL LETTER M}odel  x", " 4 5"),
            ],
            "modelx45",
        ),
        ([("Model X", "4.6")], "modelx46"),
        ([("OpenRouter/model-x", "")], "openroutermodelx"),
        ([("Auto", ""), ("some/auto", "2"), ("My Router", ""), ("ensemble of three", "")], "multi-model"),
        ([("", ""), ("--", "")], None),
    ],
)
def test_a_division_folds_spelling_and_case(spellings, key):
    divisions = [Declaration(model=model, version=version).division for model, version in spellings]
    assert {division and division.key for division in divisions} == {key}
