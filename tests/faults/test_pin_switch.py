"""Setting `[wallclock] pin = *` on a running Airflow, and removing it again."""

from datetime import timedelta
from itertools import pairwise

from dev.local import LocalStack
from dev.stack import now
from tests.harness.pinned_estate import assert_they_wait, unedited_dags
from tests.harness.scheduler_dags import dag_file, moment
from tests.harness.watched_run import activate

STEP = timedelta(seconds=10)


def restart_with(stack, setting):
    processes = ["scheduler", "dag-processor"] if stack.airflow_version >= (3,) else ["scheduler"]
    for process in processes:
        stack.kill(process)
    stack.env["AIRFLOW__WALLCLOCK__PIN"] = setting
    for process in processes:
        stack.start(process)
    stack.wait_for_parse("pinned_cron")


def two_more_runs(stack):
    """Returns the id of the last."""
    since = now()

    def ended():
        return [run for run in stack.db.runs("ticker", state="success") if run.data_interval_end > since][1:]

    return stack.wait_until(ended, "two runs of the ticker", timeout=240)[0].run_id


def test_an_estate_is_pinned_and_unpinned_with_no_run_lost_or_repeated(tmp_path):
    with LocalStack(tmp_path) as stack:
        first = now().replace(microsecond=0)
        ticker = dag_file(
            f"DeltaDataIntervalTimetable(timedelta(seconds={STEP.seconds}))",
            dag_id="ticker",
            header="from airflow.operators.empty import EmptyOperator",
            tasks="EmptyOperator(task_id='tick')",
            start_date=moment(f"{first:%Y-%m-%d %H:%M:%S}", "UTC"),
            catchup=True,
        )
        stack.write_dag("estate.py", unedited_dags() + ticker)
        activate(stack, "ticker")
        ids = [two_more_runs(stack)]
        assert stack.db.dag("pinned_cron").next_dagrun_create_after < now()  # it would fire if unpaused

        restart_with(stack, "*")
        assert_they_wait(stack)
        ids.append(two_more_runs(stack))

        restart_with(stack, "")
        ids.append(two_more_runs(stack))
        runs = stack.db.runs("ticker")

    assert [run_id.endswith("Z") for run_id in ids] == [False, True, False]  # ours, for a window in UTC
    edges = [first + STEP * number for number in range(len(runs) + 1)]
    assert [(run.data_interval_start, run.data_interval_end) for run in runs] == list(pairwise(edges))
