"""Test cases that every sandbox must pass. They run against the real sandbox, and need no test framework.

    @pytest.mark.parametrize("case", CASES, ids=str)
    def test_conforms(case):
        case.run(MySandbox())

Every load is bounded, and aimed only at files and listeners that the case itself sets up, so the cases do
no harm even to a sandbox that enforces nothing. `podium doctor` runs them all, and a worker runs the
essential ones when it starts.
"""

from sandboxing.conformance import cleanup, conversation, effort, isolation, limits, outputs
from sandboxing.conformance.case import Breach, Case, Protection

CASES: tuple[Case, ...] = tuple(
    each
    for module in (conversation, effort, isolation, limits, outputs, cleanup)
    for each in vars(module).values()
    if isinstance(each, Case)
)

__all__ = ["CASES", "Breach", "Case", "Protection"]
