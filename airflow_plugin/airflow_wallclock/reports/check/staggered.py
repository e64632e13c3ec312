"""DAGs that seem to be stages of one job, kept in order by nothing but their times."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from airflow_wallclock.reports.check.findings import Finding, Problem
from airflow_wallclock.reports.check.subject import Subject
from airflow_wallclock.reports.wording import time_of_day

LONGEST_HEAD_START = timedelta(hours=2)
LARGEST_KIN = 10  # a prefix or tag that more DAGs share names a team, not a pipeline
_STAGE_WORDS = {
    "extract",
    "ingest",
    "import",
    "fetch",
    "transform",
    "aggregate",
    "load",
    "export",
    "publish",
    "report",
}
_REGIONS = {
    "amer",
    "apac",
    "asia",
    "emea",
    "europe",
    "latam",
    "north",
    "south",
    "east",
    "west",
    "china",
    "global",
}


class Stage(NamedTuple):
    """A DAG that runs at most once a day."""

    dag_id: str
    path: Path
    days: tuple[date, ...]  # of its next runs
    at: datetime  # the first of them, local
    kin: list[str]  # DAGs that share one of these seem to belong together
    linked: set[str]  # the DAGs that it triggers or waits for
    task_ids: frozenset[str]
    fix: str | None


def stage_of(subject: Subject) -> Stage | None:
    if subject.schedule is None or subject.starts_when_unpaused:
        return None
    today = subject.now.astimezone(subject.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    times = [run.at for run in islice(subject.schedule.after(today - timedelta(seconds=1)), 6)]
    days = tuple(time.date() for time in times)
    if not days or len(set(days)) < len(days):
        return None
    dag = subject.dag
    words = _words(dag.dag_id)
    kin = [f"file {subject.file.path}", *(f"word {word}" for word in words[:1])]
    kin += [f"tag {tag}" for tag in sorted(dag.tags or ())]
    if _STAGE_WORDS & set(words):
        kin.append("stage")
    links = (
        getattr(task, name, None) for task in dag.tasks for name in ("external_dag_id", "trigger_dag_id")
    )
    linked = {link for link in links if isinstance(link, str)}
    return Stage(
        dag.dag_id, subject.file.path, days, times[0], kin, linked, frozenset(dag.task_dict), subject.fix
    )


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", name.lower())


def _are_twins(one: Stage, other: Stage) -> bool:
    """One job for two regions or customers, such as `sales_load_eu` and `sales_load_us`."""
    words, others = set(_words(one.dag_id)), set(_words(other.dag_id))
    differing = words ^ others
    if not words & others or not differing or differing & _STAGE_WORDS:
        return False
    tasks, other_tasks = (
        {tuple(word for word in _words(task_id) if word not in differing) for task_id in stage.task_ids}
        for stage in (one, other)
    )
    return tasks == other_tasks or all(len(word) <= 2 or word in _REGIONS for word in differing)


def find_staggered(stages: Sequence[Stage]) -> Iterator[Finding]:
    sizes = Counter(kin for stage in stages for kin in stage.kin)
    # For each kin on the same clock and days: one DAG at each time so far, in order.
    earlier: defaultdict[tuple[object, ...], list[Stage]] = defaultdict(list)
    triggered_or_awaited: defaultdict[str, set[str]] = defaultdict(set)
    for stage in sorted(stages, key=lambda stage: (stage.at.timestamp(), stage.dag_id)):
        groups = [
            earlier[str(stage.at.tzinfo), stage.days, kin] for kin in stage.kin if sizes[kin] <= LARGEST_KIN
        ]
        before = [
            other
            for group in groups
            for other in group
            if other.at < stage.at and not _are_twins(stage, other)
        ]
        leader = max(before, key=lambda other: other.at, default=None)
        is_linked = stage.linked or triggered_or_awaited[stage.dag_id]
        if leader and stage.at - leader.at <= LONGEST_HEAD_START and not is_linked:
            yield Finding(stage.path, stage.dag_id, "staggered", _problem(leader, stage))
        for group in groups:
            if not group or group[-1].at < stage.at:
                group.append(stage)
        for other_id in stage.linked:
            triggered_or_awaited[other_id].add(stage.dag_id)


def _problem(leader: Stage, stage: Stage) -> Problem:
    minutes = (stage.at - leader.at) / timedelta(minutes=1)
    return Problem(
        "note",
        f"It starts at {time_of_day(stage.at)}, {minutes:g} minutes after {leader.dag_id},"
        f" even if {leader.dag_id} is late or has failed.",
        "If it needs that DAG's output, run both from one DAG with chain_dags(), or wait with an"
        " ExternalTaskSensor and latest_run_of().",
        stage.fix,
    )
