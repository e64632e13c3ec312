"""The `airflow` command, with each call into a timetable timed. Its forked children inherit the timing.

Appends each outermost call's CPU nanoseconds to the file that TIMETABLE_CALLS names.
"""

import os
from functools import cached_property, wraps
from inspect import getattr_static
from time import thread_time_ns

from airflow import sdk
from airflow.__main__ import main
from airflow.timetables.trigger import CronTriggerTimetable

from airflow_wallclock.timetable import WallClockTimetable

MEMBERS = (
    "__init__",
    "validate",
    "serialize",
    "deserialize",
    "summary",
    "description",
    "next_dagrun_info",
    "generate_run_id",
)


class Stopwatch:
    def __init__(self, path):
        self._file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self._is_running = False

    def time(self, function):
        @wraps(function)
        def timed(*arguments, **named):
            if self._is_running:
                return function(*arguments, **named)
            self._is_running, start = True, thread_time_ns()
            try:
                return function(*arguments, **named)
            finally:
                os.write(self._file, b"%d\n" % (thread_time_ns() - start))
                self._is_running = False

        return timed

    def attach(self, cls, name):
        member = getattr_static(cls, name, None)
        if isinstance(member, cached_property):
            member.func = self.time(member.func)
        elif isinstance(member, property):
            setattr(cls, name, member.getter(self.time(member.fget)))
        elif isinstance(member, classmethod):
            setattr(cls, name, classmethod(self.time(member.__func__)))
        elif callable(member):
            setattr(cls, name, self.time(member))


if __name__ == "__main__":
    stopwatch = Stopwatch(os.environ["TIMETABLE_CALLS"])
    # DAG files make the SDK's class, and the scheduler the core's.
    for timetable in (WallClockTimetable, sdk.CronTriggerTimetable, CronTriggerTimetable):
        for member in MEMBERS:
            stopwatch.attach(timetable, member)
    main()
