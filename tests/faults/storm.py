"""Faults at seeded random moments, and the supervisor that restarts what they bring down."""

import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timezone
from functools import partial
from random import Random

from dev.scheduling_stack import PROCESSOR
from tests.faults.fleet import STEPS

SCHEDULERS = ("scheduler", "scheduler-2")
RUN_ID_IN_USE = re.compile(r"(?:Key \(dag_id, run_id\)=\(|Duplicate entry ')([\w-]+)(?:, |-)scheduled__")


class Storm:
    def __init__(self, stack, database, files, seconds, seed):
        self.tally = Counter()
        self.culprits = set()  # DAGs that ended a scheduler
        self._stack, self._database, self._seconds = stack, database, seconds
        self._random = Random(seed)
        self._steps = []
        self._commands = ThreadPoolExecutor(1)  # an `airflow` command takes seconds
        self._plan(files)

    def blow(self):
        began = time.monotonic()
        for offset, name, action in sorted(self._steps, key=lambda step: step[0]):
            self._supervise_until(began + offset)
            action()
            if name:
                self.tally[name] += 1
                print(f"{time.monotonic() - began:5.0f} s  {name}", flush=True)
        self._supervise_until(began + self._seconds)
        self._commands.shutdown()

    def restart_crashed(self):
        for process in self._stack.crashed():
            self._stack.kill(process)
            # Such a DAG ends each scheduler that starts, so do as an operator would have to.
            for dag_id in set(RUN_ID_IN_USE.findall(self._stack.logs()[process][-20_000:])):
                self.culprits.add(dag_id)
                self._stack.pause(dag_id)
            self._stack.start(process)
            self.tally["processes that ended by themselves"] += 1

    def _supervise_until(self, deadline):
        while time.monotonic() < deadline:
            self.restart_crashed()
            time.sleep(0.1)

    def _plan(self, files):
        random, stack = self._random, self._stack
        for turn, (start, end) in enumerate(self._spans(every=55, lasting=(1, 10))):
            for process in (SCHEDULERS, SCHEDULERS[:1], SCHEDULERS[1:])[turn % 3]:
                self._add(start, "scheduler killed", stack.kill, process)
                self._add(end, None, stack.start, process)
        for start, end in self._spans(every=110, lasting=(1, 10)):
            self._add(start, "DAG processor killed", stack.kill, PROCESSOR)
            self._add(end, None, stack.start, PROCESSOR)
        for start, end in self._spans(every=165, lasting=(1, 5)):
            self._add(start, "database killed", self._restart_database, end - start)
        for start, _ in self._spans(every=55):
            self._add(start, None, self._trigger, random.choice(files), random.randrange(len(STEPS)))
        for file in files:
            for start, end in self._spans(lasting=(15, 35)):
                self._add(start, "file's DAGs paused", file.set_paused, True)
                self._add(end, None, file.set_paused, False)
            for start, end in self._spans(lasting=(10, 25)):
                self._add(start, "file broken", file.set_broken, True)
                self._add(end, None, file.set_broken, False)
            for start, _ in self._spans():
                self._add(start, "file's schedules edited", file.edit, random.randrange(1, len(STEPS)))

    def _spans(self, every=None, lasting=(0, 0)):
        """One span in each slice of about `every` seconds, so that faults of one kind never overlap."""
        count = max(1, round(self._seconds / every)) if every else 1
        width = self._seconds / count
        for number in range(count):
            length = min(self._random.uniform(*lasting), width)
            start = number * width + self._random.uniform(0, width - length)
            yield start, start + length

    def _add(self, offset, name, action, *arguments):
        self._steps.append((offset, name, partial(action, *arguments)))

    def _restart_database(self, seconds_down):
        self._database.kill()
        time.sleep(seconds_down)
        self._database.start()

    def _trigger(self, file, index):
        def trigger(dag_id):
            step = file.steps[index]
            coming = datetime.fromtimestamp((time.time() + 25) // step * step, timezone.utc)
            with suppress(AssertionError):  # refused while the database is down or the file is broken
                self._stack.trigger(dag_id, coming)
                self.tally["manual run on a coming logical date"] += 1

        for timetable in file.timetables:
            self._commands.submit(trigger, file.dag_ids(timetable)[index])
