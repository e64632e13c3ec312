"""`audit` on a running Airflow: the command that it prints is run by a shell, and fills the hole."""

import json
from datetime import timedelta
from zoneinfo import ZoneInfo

from dev.stack import now
from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.harness.ticking import HEADER, NO_WORK

ZONE = "Asia/Shanghai"


def audit(stack, *words):
    result = stack.run("airflow-wallclock", "audit", "audited", *words)
    assert result.returncode in (0, 1), result.stderr
    return result


def test_the_printed_backfill_fills_exactly_the_hole(stack, deploy):
    latest = (now() - timedelta(hours=1)).astimezone(ZoneInfo(ZONE)).replace(second=0, microsecond=0)
    times = [latest - timedelta(days=days) for days in (3, 2, 1, 0)]
    schedule = wallclock(f"{latest:%H:%M}", timezone=ZONE, covers="previous day")
    arguments = {
        "catchup": True,
        "start_date": moment(times[0].isoformat()),
        "is_paused_upon_creation": False,
    }
    deploy("audited", dag_file(schedule, dag_id="audited", tasks=NO_WORK, header=HEADER, **arguments))
    stack.wait_until(lambda: len(stack.db.runs("audited", state="success")) == 4, "four runs")
    # Days cannot be waited for: date the first run back, and lose the next two.
    first, *lost, _ = stack.db.runs("audited")
    runs, tasks = stack.db.table("dag_run"), stack.db.table("task_instance")
    with stack.db.engine.begin() as connection:
        created = times[0].astimezone(now().tzinfo)
        connection.execute(
            runs.update().where(runs.c.id == first.id).values(queued_at=created, start_date=created)
        )
        for table in (tasks, runs):
            is_lost = (table.c.dag_id == "audited") & table.c.run_id.in_([run.run_id for run in lost])
            connection.execute(table.delete().where(is_lost))

    printed = audit(stack)

    assert printed.returncode == 1
    assert (
        f"missed: {times[1]:%Y-%m-%d %H:%M} CST to {times[2]:%Y-%m-%d %H:%M} CST (2 times)" in printed.stdout
    )
    (line,) = [line for line in printed.stdout.splitlines() if line.strip().startswith("airflow ")]
    backfill = stack.run("sh", "-c", line)
    assert backfill.returncode == 0, backfill.stderr
    stack.wait_until(lambda: len(stack.db.runs("audited", state="success")) == 4, "the backfill")
    windows = [
        [(run.data_interval_start, run.data_interval_end) for run in some]
        for some in (stack.db.runs("audited", run_type="backfill"), lost)
    ]
    assert windows[0] == windows[1]
    after = audit(stack, "--json")
    (report,) = json.loads(after.stdout)["dags"]
    assert (after.returncode, report["declared"], report["ran"]) == (0, 4, 4)
