"""Live scenarios that mostly wait, run at the same time and reported one by one.

scenario, as_test = side_by_side()

@scenario
def it_runs(stack, deploy): ...

test_live = as_test()
"""

from concurrent.futures import Future
from threading import Thread

import pytest


def side_by_side():
    """A decorator that lists a scenario, and the function that makes a test of those listed so far."""
    scenarios = []

    def as_test():
        outcomes = {}

        @pytest.mark.parametrize("scenario", scenarios, ids=lambda scenario: scenario.__name__)
        def test(request, stack, deploy_for_module, scenario):
            if not outcomes:
                for item in request.session.items:  # only those that were selected
                    if item.function is test:
                        selected = item.callspec.params["scenario"]
                        outcomes[selected] = _start(selected, stack, deploy_for_module)
            outcomes[scenario].result()

        return test

    return scenarios.append, as_test


def _start(function, *arguments):
    outcome = Future()

    def work():
        try:
            outcome.set_result(function(*arguments))
        except BaseException as error:  # pytest's skip and fail are no Exceptions
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()  # a daemon, so that Ctrl-C does not wait for it
    return outcome
