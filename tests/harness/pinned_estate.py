"""Stock DAGs that would run as they are unpaused, and that wait once they are pinned."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from dev.stack import now
from tests.harness.scheduler_dags import dag_file, moment
from tests.harness.watched_run import activate

BERLIN = ZoneInfo("Europe/Berlin")
TIMES = {
    "pinned_extract": "11:30",
    "pinned_transform": "12:30",
    "pinned_load": "13:30",
    "pinned_cron": "02:00",
}


def unedited_dags():
    return "".join(
        dag_file(
            "'0 2 * * *'" if dag_id == "pinned_cron" else "timedelta(days=1)",
            dag_id=dag_id,
            header="",
            start_date=moment("2020-06-01" if dag_id == "pinned_cron" else f"2020-06-01 {at}"),
        )
        for dag_id, at in TIMES.items()
    )


def assert_they_wait(stack):
    activate(stack, *TIMES)
    for _ in range(2):
        stack.wait_for_parse("pinned_cron")
    for dag_id, at in TIMES.items():
        due = stack.db.dag(dag_id).next_dagrun_create_after.astimezone(BERLIN)
        started = [run.queued_at.astimezone(BERLIN) for run in stack.db.runs(dag_id)]
        # The test may itself run at one of these times, or on the night that has no 02:00.
        assert {f"{each:%H:%M}" for each in (due, *started)} <= {at, at.replace("02:", "03:")}, dag_id
        assert timedelta(minutes=-1) < due - now() <= timedelta(hours=25)
