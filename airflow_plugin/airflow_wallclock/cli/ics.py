"""Previews as an iCalendar file."""

from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from uuid import NAMESPACE_URL, uuid5

from icalendar import Calendar, Event, Timezone, TimezoneStandard  # type: ignore[import-untyped]

from airflow_wallclock.cli.output import plain, print_note
from airflow_wallclock.reports.preview.schedules import Preview, PreviewRun
from airflow_wallclock.reports.wording import moment


def to_ics(previews: Iterable[Preview]) -> bytes:
    calendar = Calendar()
    calendar.add("prodid", "-//airflow-wallclock//preview//EN")
    calendar.add("version", "2.0")
    written = datetime.now(timezone.utc)
    for preview in previews:
        for run in preview.runs:
            calendar.add_component(_event(preview, run, written))
    if not calendar.subcomponents:
        # RFC 5545 wants at least one component. A zone is one, and shows as nothing.
        calendar.add_component(_utc())
        print_note("No runs in this range, so the calendar has no events.")
    text: bytes = calendar.to_ical()
    return text


def _utc() -> Timezone:
    rule = TimezoneStandard()
    rule.add("dtstart", datetime(1970, 1, 1))
    rule.add("tzoffsetfrom", timedelta())
    rule.add("tzoffsetto", timedelta())
    zone = Timezone()
    zone.add("tzid", "UTC")
    zone.add_component(rule)
    return zone


def _event(preview: Preview, run: PreviewRun, written: datetime) -> Event:
    lines = [preview.description, *run.moved]
    if run.window:
        lines.append("Covers {} to {}".format(*(moment(edge, preview.zone) for edge in run.window)))
    # The same run has the same id in every export, so that importing again updates it.
    identity = f"airflow-wallclock:{preview.key}:{run.at.astimezone(timezone.utc).isoformat()}"
    event = Event()
    event.add("uid", str(uuid5(NAMESPACE_URL, identity)))
    event.add("dtstamp", written)
    event.add("dtstart", run.run_after.astimezone(timezone.utc))
    event.add("summary", plain(preview.dag_id or preview.description))
    event.add("description", "\n".join(map(plain, lines)))
    event.add("transp", "TRANSPARENT")
    return event
