"""The rules that look at one DAG. Each gives the problem that it sees, or None."""

from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from itertools import islice

from airflow_wallclock.dags import timetables
from airflow_wallclock.dags.cron_lines import uneven_steps
from airflow_wallclock.dags.declared import instant
from airflow_wallclock.dags.timetables import Bounds, PlannedRun
from airflow_wallclock.reports.check import crons
from airflow_wallclock.reports.check.findings import Problem
from airflow_wallclock.reports.check.subject import Subject
from airflow_wallclock.reports.wording import clock_change, time_of_day

_DAY = timedelta(days=1)


def drifts(subject: Subject) -> Problem | None:
    consequence = _drift_with_unpausing(subject) or _drift_at_clock_change(subject)
    return Problem(consequence, "Name its times on the wall clock.", subject.fix) if consequence else None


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
                f"Its time of day moves: {clock_change(change)}, and it runs at"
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
    return Problem(f"{consequence}.", "Use a timetable that waits for its next time.", subject.fix)


def _catches_up_unasked(subject: Subject) -> Problem | None:
    """Airflow 2 catches up unless it is told not to."""
    if not subject.file.catchup_is_default() or not (first := subject.first_run) or not _is_due(first):
        return None
    return Problem(
        f"Unpaused at {_now(subject)}, this at once starts every run since {subject.when(first.at)}.",
        "Set catchup=False, or catchup=True if that is meant.",
        None if subject.ours else subject.fix,
    )


def first_run_late(subject: Subject) -> Problem | None:
    earliest, form = subject.bounds.earliest, subject.form
    if not form or not form.covers_interval or not earliest or subject.moving_start_date:
        return None
    first = subject.first_run
    if not first or first.logical_date < earliest:
        return None
    # Once that run is past, it still matters to a catch-up that leaves out the data since start_date.
    if _is_due(first) and not (subject.bounds.catchup and first.logical_date > earliest):
        return None
    return Problem(
        f"start_date is {subject.when(earliest)}, yet nothing runs at {subject.when(first.logical_date)}:"
        f" the first run is at {subject.when(first.at)}, when a whole interval has passed.",
        "Use a timetable whose first run is at the first time from start_date on.",
        subject.fix,
    )


def utc_date(subject: Subject) -> Problem | None:
    if not (subject.changes or subject.now.astimezone(subject.zone).utcoffset()):
        return None
    run = _run_on_another_utc_date(subject)
    if not run or not (names := sorted(subject.names & {"ds", "ds_nodash"})):
        return None
    remedy = f"Replace {' and '.join(f'{{{{ {name} }}}} with {{{{ local_{name}() }}}}' for name in names)}"
    if others := sorted(subject.names & {"logical_date", "data_interval_start", "execution_date"}):
        remedy += f", and likewise a date that is formatted from {others[0]}"
    return Problem(
        f"In the run at {subject.when(run.at)}, ds is {run.logical_date.date()}, a UTC date."
        f" Its logical date in {subject.zone} is {run.logical_date.astimezone(subject.zone).date()}.",
        f"{remedy}.",
        None if subject.ours else subject.fix,
    )


def _run_on_another_utc_date(subject: Subject) -> PlannedRun | None:
    assert subject.upcoming
    lag = subject.upcoming.at - subject.upcoming.logical_date
    for season in (subject.start, *(instant(change.at) + 2 * _DAY for change in subject.changes)):
        # The two dates differ between local and UTC midnight, so even a frequent DAG shows it in a few runs.
        offset = season.astimezone(subject.zone).utcoffset() or timedelta()
        midnight = season.replace(hour=0, minute=0, second=0, microsecond=0) + 2 * _DAY
        times_seen = set()
        for run in islice(subject.runs_from(midnight - max(offset, timedelta()) + lag % _DAY), 8):
            if run.logical_date.astimezone(subject.zone).date() != run.logical_date.date():
                return run
            if run.logical_date.time() in times_seen:
                break
            times_seen.add(run.logical_date.time())
    return None


def moving_start_date(subject: Subject) -> Problem | None:
    if not (start := subject.moving_start_date):
        return None
    effect = f"As of now, a run dated before {subject.when(start)} is never created, or gets no tasks."
    if subject.first_run and not _is_due(subject.first_run):
        effect = (
            f"The first run, now at {subject.when(subject.first_run.at)}, moves with it and may never come."
        )
    return Problem(
        f"start_date comes from the clock, so it keeps moving. {effect}",
        "Write a fixed start_date.",
        None if subject.ours else subject.fix,
    )


def uneven_cron(subject: Subject) -> Problem | None:
    for cron in subject.crons:
        for field, unit, step, values, last_gap in uneven_steps(cron):
            listed = ", ".join(map(str, values if len(values) < 6 else [*values[:2], "...", values[-1]]))
            gap = f"{last_gap} {unit}{'s' * (last_gap != 1)}"
            return Problem(
                f'"{cron.text}" does not run every {step} {unit}s: {cron.text.split()[field]} means {listed},'
                f" and from {values[-1]} to the next {values[0]} is {gap}.",
                f'For an even pace use every="{step} {unit}s" with an anchor; to keep the times, list them.',
                subject.fix,
            )
    return None


def clock_changes(subject: Subject) -> Problem | None:
    if not subject.clashes:
        return None
    sentences = []
    for change, wall, _, runs in subject.clashes[:2]:
        times = [subject.when(run).partition(" ")[2] for run in runs or ()]
        outcome = (
            f"runs at {', '.join(times[:3])}{' and so on' * (len(times) > 3)}" if times else "does not run"
        )
        outcome = "gets stuck on one run" if runs is None else outcome
        happens = "does not exist" if change.after > change.before else "comes twice"
        sentences.append(f"{time_of_day(wall)} {happens}: {clock_change(change)}, and it {outcome}.")
    return Problem(" ".join(sentences), "Choose what happens with gap= and fold=.", subject.fix)


def cron_or(subject: Subject) -> Problem | None:
    for cron in subject.crons:
        if cron.days.is_either and (day := crons.day_matching_one_field(cron, subject.start.date())):
            return Problem(
                f'"{cron.text}" runs when either day field matches, not both: so also on {day:%A %Y-%m-%d}.',
                'For days that match both use on=, as in on="1st mon"; to keep these days, give two lines.',
                subject.fix,
            )
    return None


def empty_window(subject: Subject) -> Problem | None:
    run = subject.upcoming
    if not run or run.window or not {"data_interval_start", "data_interval_end"} <= subject.names:
        return None
    widened = subject.replacement and subject.replacement.changed(covers="interval")
    return Problem(
        f"Its tasks read data_interval_start and data_interval_end, and in the run at {subject.when(run.at)}"
        " both are that time: there is no data between them.",
        "Give each run a window with covers=, which also moves its logical date to the window's start.",
        widened.call if widened else None,
    )


def calendar_ends(subject: Subject) -> Problem | None:
    calendar = subject.ours.schedule.calendar if subject.ours else None
    notice = calendar and calendar.ending_notice(subject.now.astimezone(subject.zone).date())
    if not notice:
        return None
    return Problem(notice, "Until then, add announced days with Calendar(base, holidays=..., workdays=...).")


def _is_due(run: PlannedRun | None) -> bool:
    return bool(run and run.at <= datetime.now(timezone.utc))


def _now(subject: Subject) -> str:
    return f"{subject.now.astimezone(subject.zone):%H:%M}"


ON_ONE_DAG: dict[str, Callable[[Subject], Problem | None]] = {
    "drifts": drifts,
    "fires-on-unpause": fires_on_unpause,
    "first-run-late": first_run_late,
    "utc-date": utc_date,
    "moving-start-date": moving_start_date,
    "uneven-cron": uneven_cron,
    "clock-change": clock_changes,
    "cron-or": cron_or,
    "calendar-ends": calendar_ends,
    "empty-window": empty_window,  # last, since its fix goes further than the others'
}
