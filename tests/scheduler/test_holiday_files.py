"""A DAG whose holidays are in a file beside it."""

from tests.harness.scheduler_dags import dag_file

HEADER = "from pathlib import Path\nfrom airflow_wallclock import Calendar, WallClockTimetable"
SCHEDULE = "WallClockTimetable('06:00', calendar=Calendar(holidays=Path('hr.csv')), timezone='Europe/Berlin')"


def test_only_a_change_of_its_days_makes_a_new_dag_version(scheduler):
    file = scheduler.folder / "hr.csv"
    file.write_text("2026-03-04,Fête\n2026-12-24,__type\n", encoding="utf-8")
    scheduler.deploy(dag_file(SCHEDULE, header=HEADER))
    first = scheduler.dag_hashes()

    file.write_text("Name;Date\n__type;24.12.2026\nFête;4.3.2026\n", encoding="utf-8")
    scheduler.run_until("2026-03-05 12:00")
    assert scheduler.dag_hashes() == first
    assert [run.run_id[11:21] for run in scheduler.runs()][-2:] == ["2026-03-03", "2026-03-05"]

    file.write_text("2026-03-04\n2026-03-09\n")
    scheduler.run_until("2026-03-10 12:00")
    assert scheduler.dag_hashes() != first
    assert [run.run_id[11:21] for run in scheduler.runs()][-2:] == ["2026-03-06", "2026-03-10"]


def test_the_scheduler_does_not_need_the_file(scheduler):
    file = scheduler.folder / "hr.csv"
    file.write_text("2026-03-04,Founders Day\n")
    scheduler.deploy(dag_file(SCHEDULE, header=HEADER))
    file.unlink()
    scheduler.restart()
    scheduler.run_until("2026-03-05 12:00", parse=False)

    assert [run.run_id[11:21] for run in scheduler.runs()][-2:] == ["2026-03-03", "2026-03-05"]
