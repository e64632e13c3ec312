"""What may have caused a DAG's missed times, and what to do first."""

from collections.abc import Iterator, Sequence

from airflow_wallclock.compat import KEEPS_EARLIER_VERSIONS
from airflow_wallclock.dags.declared import instant
from airflow_wallclock.reports.audit.backfill import Stretch
from airflow_wallclock.reports.audit.excuses import LEFT_OUT, MISSED, TAKEN
from airflow_wallclock.reports.audit.subject import Subject
from airflow_wallclock.reports.wording import moment

_MOST_NAMED = 3


def causes(subject: Subject, stretches: Sequence[Stretch]) -> Iterator[str]:
    taken = [number for reason, numbers in stretches if reason == TAKEN for number in numbers]
    for number in taken[:_MOST_NAMED]:
        yield (
            f"{subject.matching.taken[number]} has the logical date of "
            f"{_shown(subject, subject.times.at[number])} and another window, so no backfill can run that "
            "time. Delete that run, and audit again."
        )
    if any(stretch.reason == LEFT_OUT for stretch in stretches):
        yield "The DAG is running again, and no run will load the windows that its pause left out."
    if missed := [stretch for stretch in stretches if stretch.reason == MISSED]:
        yield from _of_missed(subject, missed, ends_missed=stretches[-1].reason == MISSED)


def _of_missed(subject: Subject, missed: Sequence[Stretch], ends_missed: bool) -> Iterator[str]:
    dag, ours = subject.dag, subject.ours
    has_moved_on = len(missed) > 1 or not ends_missed
    if has_moved_on and ours and ours.missed == "latest" and not subject.bounds.catchup:
        yield 'Of several late times, its timetable runs only the newest. With missed="all" each would run.'
    if getattr(subject.scheduling.timetable, "asset_gated", False):
        yield "Its runs also wait for assets, which may not have come."
    if dag.has_import_errors:
        yield f"Its file, {dag.file}, fails to import, so nothing is scheduled. Mend that first."
    elif ends_missed and subject.scheduler_stopped:
        yield (
            f"No scheduler has run since {_shown(subject, subject.scheduler_stopped)}. "
            "Start one, and audit again before a backfill."
        )
    elif not dag.is_paused and ends_missed and _is_behind(subject):
        yield (
            "The scheduler has not got this far: it is down, or the DAG is at max_active_runs. "
            "It may yet run some of these, so audit again before a backfill."
        )
    first_missed = subject.times.at[missed[0].numbers.start]
    if not KEEPS_EARLIER_VERSIONS and subject.edited_at > max(first_missed, subject.first_record):
        yield (
            f"The DAG was edited {_shown(subject, subject.edited_at)}, and Airflow 2 keeps no earlier "
            "version. If that changed the schedule, the times before it were not missed."
        )


def _is_behind(subject: Subject) -> bool:
    if subject.next_due:
        return subject.next_due <= subject.now
    end_date = subject.bounds.latest
    return not end_date or end_date.timestamp() > subject.now  # held back, rather than ended


def _shown(subject: Subject, at: float) -> str:
    return moment(instant(at), subject.zone)
