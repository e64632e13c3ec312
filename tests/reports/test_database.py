"""What is read from the metadata database agrees with what Airflow itself makes of it."""

from airflow.models.serialized_dag import SerializedDagModel

from airflow_wallclock.dags.stored import stored_dags
from airflow_wallclock.db import tables
from tests.harness.scheduler_dags import dag_file, moment

OWN_DATES = f"""
BashOperator(task_id="early", bash_command="true", end_date={moment("2030-01-01")}, depends_on_past=True)
BashOperator.partial(task_id="mapped", start_date={moment("2021-01-01")}, end_date={moment("2031-01-01")}
    ).expand(bash_command=["true"])
"""
DAGS = {
    "cron": dag_file('"0 6 * * *"', dag_id="cron", start_date=moment("2020-01-01", "Asia/Shanghai")),
    "delta": dag_file("timedelta(days=1)", dag_id="delta", catchup=True, end_date=moment("2029-01-01")),
    "manual": dag_file(None, dag_id="manual"),
    "own_dates": dag_file('"@daily"', dag_id="own_dates", tasks=OWN_DATES),
    "trigger": dag_file('CronTriggerTimetable("0 6 * * *", timezone="Europe/Berlin")', dag_id="trigger"),
}


def test_stored_dags_have_the_timetables_and_bounds_that_airflow_reads(scheduler):
    scheduler.deploy("".join(DAGS.values()).replace("from airflow_wallclock", "#"))
    scheduler.pause("cron")

    with tables.reading() as connection:
        dags = stored_dags(connection)

    assert [(dag.dag_id, dag.problem) for dag in dags] == [(dag_id, None) for dag_id in DAGS]
    assert [dag.dag_id for dag in dags if dag.is_paused] == ["cron"]
    assert [dag.dag_id for dag in dags if dag.scheduling.depends_on_past] == ["own_dates"]
    for dag in dags:
        airflows = SerializedDagModel.get_dag(dag.dag_id)
        assert type(dag.scheduling.timetable) is type(airflows.timetable)
        assert dag.scheduling.timetable.serialize() == airflows.timetable.serialize()
        assert dag.scheduling.restriction == airflows._time_restriction
        assert dag.scheduling.timezone.name == airflows.timezone.name
        due = scheduler.dag_model(dag.dag_id).next_dagrun_create_after
        assert (dag.next_run and dag.next_run.run_after) == due


def test_active_runs_have_their_times_in_epoch_seconds(scheduler):
    scheduler.set_clock("2026-03-02 05:00", "Europe/Berlin")
    scheduler.deploy(DAGS["trigger"].replace("from airflow_wallclock", "#"))
    scheduler.run_until("2026-03-02 07:00")
    scheduler.run_until("2026-03-03 07:00", finish=False)

    with tables.reading() as connection:
        (run,) = tables.active_runs(connection)
        assert tables.active_runs(connection, ["another"]) == []

    six = scheduler.instant("2026-03-03 06:00").timestamp()
    assert (run.dag_id, run.kind, run.state) == ("trigger", "scheduled", "running")
    assert (run.logical_date, run.created, run.started) == (six, six, six)
