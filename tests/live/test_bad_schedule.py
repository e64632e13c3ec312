from dev.stack import now
from tests.harness.ticking import tick_after, ticking_dag, wait_for_success_at


def test_a_bad_schedule_is_an_import_error_and_harms_no_other_dag(stack, deploy):
    deploy("mistaken", ticking_dag("mistaken", zone="CST"))
    deploy("bystander", ticking_dag("bystander"))

    error = stack.wait_until(lambda: stack.db.import_errors().get("mistaken.py"), "the import error")

    message = error.partition("ScheduleError: ")[2]
    assert "CST" in message
    assert "Asia/Shanghai" in message
    assert stack.db.dag("mistaken") is None

    stack.wait_for_parse("bystander")
    stack.unpause("bystander")
    wait_for_success_at(stack, "bystander", tick_after(now()))
    assert "bystander.py" not in stack.db.import_errors()
