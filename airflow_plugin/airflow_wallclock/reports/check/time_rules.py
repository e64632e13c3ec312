"""The rules about when one DAG runs. Each gives the problem that it sees, or None."""

from datetime import datetime, timedelta, timezone

from airflow_wallclock.dags import timetables
from airflow_wallclock.dags.cron_lines import uneven_steps
from airflow_wallclock.dags.declared import instant
from airflow_wallclock.dags.timetables import Bounds, PlannedRun
from airflow_wallclock.dags.unstated_catchup import catches_up_unasked
from airflow_wallclock.reports import wording
from airflow_wallclock.reports.check import crons
from airflow_wallclock.reports.check.crons import Clash
from airflow_wallclock.reports.check.findings import Problem, error_if
from airflow_wallclock.reports.check.subject import Subject
from airflow_wallclock.reports.wording import time_of_day

_DAY = timedelta(days=1)
_STILL_NEW = timedelta(days=90)


def drifts(subject: Subject) -> Problem | None:
    consequence = _drift_with_unpausing(subject) or _drift_at_clock_change(subject)
    if not consequence:
        return None
    return Problem("error", consequence, "Name its times on the wall clock.", subject.fix)


def _drift_with_unpausing(subject: Subject) -> str | None:
    form, earliest = subject.form, subject.bounds.earliest
    if not form or not form.delta or subject.bounds.catchup or not subject.resumed_run:
        return None
    if subject.starts_when_unpaused:
        return (
            f"Its times are counted from the moment of unpausing. Unpaused at {_now(subject)}, it runs then,"
            f" again at {subject.when(subject.now + form.delta)}, and so on."
        )
    step = timetables.fixed_length(form.delta)
    if not step or not earliest or subject.moving_start_date:
        return None
    resumed = subject.resumed_run.at + step
    if off_by := (resumed - earliest) % step:
        return (
            f"Its times depend on when it is unpaused. Counted from start_date it runs at"
            f" {subject.when(resumed - off_by + step)}; after a pause, at {subject.when(resumed)}."
        )
    return None


def _drift_at_clock_change(subject: Subject) -> str | None:
    if not subject.form or not subject.schedule or not _has_times_of_day(subject):
        return None
    for change in subject.changes:
        if any(clash.change == change for clash in subject.clashes):
            continue
        last = timetables.planned(next(subject.schedule.before(instant(change.at))))
        asked = timetables.next_run(subject.timetable, Bounds(), last)
        meant = next(subject.schedule.after(last.at))
        if asked and asked.at != timetables.plain_utc(meant.at):
            return (
                f"Its time of day moves: {wording.clock_change(change)}, and it runs at"
                f" {subject.when(asked.at)} instead of {time_of_day(meant.at)}."
            )
    return None


def _has_times_of_day(subject: Subject) -> bool:
    """Whether it has times of day that a clock change could move."""
    assert subject.form
    if not subject.form.delta:  # Airflow 2.7 steps from one of a day's times to the next by elapsed time
        return any(len(cron.hours) < 24 and len(cron.hours) * len(cron.minutes) > 1 for cron in subject.crons)
    step = timetables.fixed_length(subject.form.delta)
    return step is None or (step > timedelta(hours=1) and not (_DAY % step and step % _DAY))


def fires_on_unpause(subject: Subject) -> Problem | None:
    first, form = subject.first_run, subject.form
    if subject.bounds.catchup:
        return _catches_up_unasked(subject)
    if (
        subject.ours
        or (form and form.run_immediately)
        or getattr(subject.dag.timetable, "asset_gated", False)
    ):
        return None
    lead = f"Unpaused at {_now(subject)}"
    if form and not subject.bounds.earliest and not _is_due(first):
        first, lead = subject.resumed_run, f"Paused for a while and unpaused at {_now(subject)}"
    if not first or not _is_due(first):
        return None
    consequence = f"{lead}, this runs at once"
    if subject.upcoming and not subject.starts_when_unpaused:
        consequence += f", for {subject.when(first.at)}, instead of waiting until"
        consequence += f" {subject.when(subject.upcoming.at)}"
    level = error_if(_is_followed_at_once(subject, first))
    return Problem(level, f"{consequence}.", "Use a timetable that waits for its next time.", subject.fix)


def _catches_up_unasked(subject: Subject) -> Problem | None:
    """Airflow 2 catches up unless it is told not to."""
    if not catches_up_unasked(subject.dag) or not (first := subject.first_run) or not _is_due(first):
        return None
    remedy, cause = "Give the DAG catchup=False, or catchup=True if that is meant.", None
    if "catchup" in subject.dag.default_args:
        remedy = f"Airflow ignores catchup in default_args. {remedy}"
    else:
        cause = "catchup_by_default"
        remedy += f" It comes from [scheduler] {cause}."
    return Problem(
        error_if(_is_followed_at_once(subject, first)),
        f"Unpaused at {_now(subject)}, this at once starts every run since {subject.when(first.at)}.",
        remedy,
        subject.stock_fix,
        cause,
    )


def _is_followed_at_once(subject: Subject, first: PlannedRun) -> bool:
    if subject.crons and not subject.bounds.catchup:  # it starts from its latest time
        return False
    second = timetables.next_run(subject.timetable, subject.bounds, first)
    # A timedelta that counts from the unpause is due "now" whenever it is asked, but runs only once.
    return bool(second and first.at < second.at < subject.now)


def first_run_late(subject: Subject) -> Problem | None:
    earliest, form = subject.bounds.earliest, subject.form
    if not form or not form.covers_interval or not earliest or subject.moving_start_date:
        return None
    first = subject.first_run
    if not first or first.logical_date < earliest:
        return None
    # Once that run is past, it matters only to a new DAG whose catch-up leaves out the data since start_date.
    leaves_data_out = subject.bounds.catchup and first.logical_date > earliest
    if _is_due(first) and not (leaves_data_out and subject.now - first.at < _STILL_NEW):
        return None
    return Problem(
        "note",
        f"start_date is {subject.when(earliest)}, yet nothing runs at {subject.when(first.logical_date)}:"
        f" the first run is at {subject.when(first.at)}, when a whole interval has passed.",
        "Use a timetable whose first run is at the first time from start_date on.",
        subject.fix_with(bounds=None),
    )


def moving_start_date(subject: Subject) -> Problem | None:
    if not (moving := subject.moving_start_date):
        return None
    first = subject.first_run
    is_stalled = first and _outruns(moving.date, first, subject)
    effect = f"As of now, a run dated before {subject.when(moving.date)} is never created, or gets no tasks."
    if first and is_stalled:
        effect = f"The first run, now at {subject.when(first.at)}, moves with it and may never come."
    place = f" ({moving.shared_line})" if moving.shared_line else ""
    return Problem(
        error_if(is_stalled),
        f"start_date comes from the clock{place}, so it keeps moving. {effect}",
        "Write a fixed start_date.",
        subject.stock_fix,
        moving.shared_line,
    )


def _outruns(start: datetime, first: PlannedRun, subject: Subject) -> bool:
    """Whether the start date passes each logical date before that run is due.

    `days_ago(1)` is two days old before it moves: enough for a day's window, but not for a week's.
    """
    oldest = subject.now - start
    if not start.microsecond:
        oldest = (oldest // _DAY + 1) * _DAY
    return oldest <= first.at - first.logical_date + timedelta(minutes=1)


def uneven_cron(subject: Subject) -> Problem | None:
    for cron in subject.crons:
        for field, unit, step, values, last_gap in uneven_steps(cron):
            listed = ", ".join(map(str, values if len(values) < 6 else [*values[:2], "...", values[-1]]))
            gap = f"{last_gap} {unit}{'s' * (last_gap != 1)}"
            return Problem(
                "note",
                f'"{cron.text}" does not run every {step} {unit}s: {cron.text.split()[field]} means {listed},'
                f" and from {values[-1]} to the next {values[0]} is {gap}.",
                f'For an even pace use every="{step} {unit}s" with an anchor; to keep the times, list them.',
                subject.fix,
            )
    return None


def clock_change(subject: Subject) -> Problem | None:
    if not subject.clashes:
        return None
    return Problem(
        error_if(any(_loses_or_doubles(clash, subject) for clash in subject.clashes)),
        " ".join(_told(clash, subject) for clash in subject.clashes[:2]),
        "Choose what happens with gap= and fold=.",
        subject.fix,
    )


def _loses_or_doubles(clash: Clash, subject: Subject) -> bool:
    """A 02:30 that runs once, at 03:00 or in either half of a repeated hour, does neither."""
    walls = [run.astimezone(subject.zone).time() for run in clash.runs or ()]
    return not walls or len(set(walls)) < len(walls)


def _told(clash: Clash, subject: Subject) -> str:
    times = [subject.when(run).partition(" ")[2] for run in clash.runs or ()]
    outcome = "gets stuck on one run" if clash.runs is None else "does not run"
    if times:
        outcome = f"runs at {', '.join(times[:3])}{' and so on' if len(times) > 3 else ''}"
    happens = "does not exist" if clash.change.after > clash.change.before else "comes twice"
    return f"{time_of_day(clash.wall)} {happens}: {wording.clock_change(clash.change)}, and it {outcome}."


def cron_or(subject: Subject) -> Problem | None:
    for cron in subject.crons:
        if cron.days.is_either and (day := crons.day_matching_one_field(cron, subject.start.date())):
            return Problem(
                "error",
                f'"{cron.text}" runs when either day field matches, not both: so also on {day:%A %Y-%m-%d}.',
                'For days that match both use on=, as in on="1st mon"; to keep these days, give two lines.',
                subject.fix,
            )
    return None


def calendar_ends(subject: Subject) -> Problem | None:
    today = subject.now.astimezone(subject.zone).date()
    if not subject.ours or not (notice := subject.ours.schedule.ending_notice(today)):
        return None
    remedy = "Announced holidays go in Calendar(base, holidays=..., workdays=...)."
    return Problem("note", notice, remedy, cause=notice)


def _is_due(run: PlannedRun | None) -> bool:
    return bool(run and run.at <= datetime.now(timezone.utc))


def _now(subject: Subject) -> str:
    return f"{subject.now.astimezone(subject.zone):%H:%M}"
