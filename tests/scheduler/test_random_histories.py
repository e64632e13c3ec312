"""Seeded histories through Airflow's scheduler, judged by a ledger. HISTORIES=200 runs more of them."""

import os
import random
from dataclasses import replace
from datetime import timedelta

import pytest
import sqlalchemy as sa
from airflow.cli import cli_parser
from airflow.models.dagrun import DagRun
from airflow.models.log import Log
from airflow.utils.session import create_session

from tests.harness.scheduler_dags import dag_file, moment, wallclock
from tests.scheduler.ledger import Ledger, Plan

SEEDS = int(os.environ.get("HISTORIES", "4"))
EVENTS = 8
ZONES = ("Europe/Berlin", "America/New_York", "Asia/Shanghai", "UTC")
COVERS = (None, "interval", "interval", "since last run", "previous day", "previous day", "previous hour")


class History:
    """Does each thing to Airflow, and tells the ledger."""

    def __init__(self, scheduler, seed):
        self.scheduler, self.draw = scheduler, random.Random(seed)
        self.max_active_runs = self.draw.choice([1, 16])
        self.ledger = Ledger(scheduler.now, self._plan(catchup=self.draw.random() < 0.2))
        self.story = []
        self._has_backfilled = False
        self._deploy(self.ledger.plan)

    def play(self):
        weights = {
            **{self.edit: 5, self.work: 3, self.short_pause: 3, self.outage: 3, self.slow_run: 2},
            **{self.long_pause: 1, self.long_break: 1, self.cut_catchup: 1, self.stray_request: 1},
            **{self.clear: 1, self.delete: 1, self.trigger: 1, self.backfill: 1},
        }
        for event in [
            self.work,
            *self.draw.choices(list(weights), list(weights.values()), k=EVENTS),
            self.work,
        ]:
            self.story.append(f"{self.scheduler.now:%m-%d %H:%M} {event.__name__}")
            event()

    def work(self, hours=None):
        until = self._later(hours or self.draw.randint(10, 30))
        self.scheduler.run_until(until)
        self.ledger.work(until)
        self.ledger.see(self.scheduler.runs())

    def edit(self, catchup=None):
        old = self.ledger.plan
        new = self._plan(old.catchup if catchup is None else catchup)
        if catchup is None:
            change = self.draw.choice(["hours", "hours", "zone", "covers", "catchup", None])
            # Turned on after a long break, catchup would only make the test slow.
            can_turn = not self.ledger.breaks and not self.ledger.owed
            new = replace(old, catchup=old.catchup != can_turn) if change == "catchup" else new
            new = (
                replace(old, **{change: getattr(new, change)})
                if change in ("hours", "zone", "covers")
                else new
            )
        if new.covers == "previous day":
            new = replace(new, hours=new.hours[:1])
        self._deploy(new)
        self.ledger.edit(new)

    def outage(self, hours=None):
        self.scheduler.set_clock(self._later(hours or self.draw.randint(5, 60)))
        self.ledger.outage(self.scheduler.now)
        if self.draw.random() < 0.5:
            self.scheduler.restart()

    def long_break(self):
        if not self.ledger.plan.catchup:
            self.outage(40 * 24)
            self.work(1)

    def short_pause(self, hours=None):
        is_by_command = self.draw.random() < 0.5
        self._command("pause") if is_by_command else self.scheduler.pause("dag")
        self.scheduler.run_until(self._later(hours or self.draw.randint(1, 40)))
        self._command("unpause") if is_by_command else self.scheduler.unpause("dag")
        self.ledger.pause(self.scheduler.now)

    def long_pause(self):
        if not self.ledger.plan.catchup:
            self.short_pause(9 * 24)

    def slow_run(self):
        self.work(1)
        until = self._later(self.draw.randint(30, 70))
        if self.max_active_runs > 1:
            self.scheduler.run_until(until, finish=False)
            self.ledger.work(until)
        else:
            due = self.scheduler.dag_model().next_dagrun_create_after
            self.scheduler.run_until(until, finish=False)
            self.ledger.work(
                self.scheduler.now + (due.timestamp() - until.timestamp()) * timedelta(seconds=1)
            )
            self.ledger.outage(until)
        self.work(1)

    def cut_catchup(self):
        """Turn catchup off with most of its backlog still to run."""
        if self.ledger.plan.catchup:
            self.work(50)
            self.outage(4 * 24)
            self.scheduler.schedule()
            self.ledger.create_first_owed()
            self.ledger.see(self.scheduler.runs())
            self._deploy(replace(self.ledger.plan, catchup=False))
            self.ledger.plan = replace(self.ledger.plan, catchup=False)
            self.ledger.start_afresh()
            self.work(1)

    def stray_request(self):
        with create_session() as session:
            row = {"dttm": self.scheduler.now, "event": "cli_dag_pause", "dag_id": "dag"}
            session.execute(sa.insert(Log.__table__).values(row))

    def clear(self):
        self.work(1)
        if runs := self.scheduler.runs(kind="scheduled"):
            self.scheduler.clear(self.draw.choice(runs))
            self.work(1)

    def delete(self):
        self.work(1)
        runs, plan = self.scheduler.runs(kind="scheduled"), self.ledger.plan
        # These two load a deleted newest run's data again, as they should.
        if runs := runs[:-1] if plan.catchup or plan.covers == "since last run" else runs:
            run_id = self.draw.choice(runs[-2:]).run_id
            with create_session() as session:
                session.delete(session.scalars(sa.select(DagRun).filter_by(run_id=run_id)).one())
            self.work(50)

    def trigger(self):
        self.work(1)
        coming = self.scheduler.dag_model().next_dagrun
        if coming not in {run.logical_date for run in self.scheduler.runs()}:
            self.scheduler.trigger(logical_date=coming.isoformat())
        self.work(26)

    def backfill(self):
        """One of the times that an outage has left owed."""
        if not self._has_backfilled:  # Airflow 3 allows one at a time
            self._has_backfilled = True
            self.work(50)
            self.outage(60)
            start, _ = self.ledger.plan.window(self.draw.choice(self.ledger.owed))
            self.scheduler.backfill(start.isoformat(), start.isoformat())
            self.work(1)

    def _plan(self, catchup):
        covers = self.draw.choice(COVERS)
        step = 24 if covers == "previous day" else self.draw.choice([12, 24])
        hours = tuple(range(self.draw.choice([0, 5, 7, 11]), 24, step))
        return Plan(hours, self.draw.choice(ZONES), covers, catchup)

    def _deploy(self, plan):
        self.story.append(str(plan))
        times = [f"{hour:02}:00" for hour in plan.hours]
        schedule = wallclock(times, timezone=plan.zone, covers=plan.covers, dates="utc")
        dag = {"catchup": plan.catchup, "max_active_runs": self.max_active_runs}
        self.scheduler.deploy(dag_file(schedule, start_date=moment("2026-03-02 12:10"), **dag))

    def _later(self, hours):
        return self.scheduler.now + timedelta(hours=hours, minutes=1)  # never on a declared time

    def _command(self, verb):
        arguments = cli_parser.get_parser().parse_args(["dags", verb, "dag"])
        arguments.func(arguments)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_each_time_runs_or_is_left_out_as_the_rule_says(scheduler, seed):
    history = History(scheduler, seed)
    history.play()

    runs = [
        f"{run.run_id} {run.window[0]:%m-%d %H:%M} to {run.window[1]:%m-%d %H:%M}" for run in scheduler.runs()
    ]
    assert history.ledger.faults() == [], "\n".join([f"{history.max_active_runs=}", *history.story, *runs])
