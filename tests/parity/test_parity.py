import pytest

from tests.parity import surfaces
from tests.parity.cases import CASES, Case

SERVED = [surfaces.library, surfaces.http, surfaces.mcp_stdio, surfaces.mcp_http]


def every(nth, cases):
    """Each case costs a process, so a quick run takes some and the slow run takes the rest."""
    return [
        pytest.param(case, id=case.name, marks=[pytest.mark.slow] if index % nth else [])
        for index, case in enumerate(cases)
    ]


@pytest.fixture(scope="module", params=SERVED, ids=lambda driver: driver.__name__)
def call(request, parity_app):
    with request.param(parity_app) as call:
        yield call


@pytest.mark.parametrize("case", every(1, CASES))
def test_one_process_answers_every_case(call, check, case):
    check(case, call(case))


@pytest.mark.parametrize("case", every(5, [case for case in CASES if case.flags is not None]))
def test_cli_by_flags(parity_app, check, case):
    with surfaces.cli_flags(parity_app) as call:
        check(case, call(case))


@pytest.mark.parametrize("case", every(12, CASES))
def test_cli_by_args(parity_app, check, case):
    with surfaces.cli_args(parity_app) as call:
        check(case, call(case))


@pytest.mark.parametrize("driver", [surfaces.cli_args, surfaces.http, surfaces.mcp_stdio])
def test_an_exit_in_a_handlers_own_task_ends_no_process_of_ours(parity_app, driver):
    """The library is apart here, since its event loop is the caller's."""
    with driver(parity_app) as call:
        assert call(Case("exit", "exit_in_task", {}, "", None)).document["code"] == "internal"
        assert call(Case("after", "state", {}, "", None)) == "open"
