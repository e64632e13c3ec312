"""The DAG files. Each has a DAG for every step on every timetable, so that all meet the same faults."""

from tests.harness.scheduler_dags import IMPORTS
from tests.harness.ticking import HEADER, NO_WORK

STEPS = (5, 6, 10, 12, 15)  # each divides a minute, so that cron can say it too
ZONE = "Asia/Shanghai"

_OURS = f'WallClockTimetable(every="{{step}}s", timezone="{ZONE}"'
_CRON = f'CronDataIntervalTimetable("* * * * * */{{step}}", "{ZONE}")'  # the sixth field is seconds
TIMETABLES = {
    "windows": f'{_OURS}, covers="interval"), catchup=False',
    "no-windows": f'{_OURS}, missed="all"), catchup=False',
    "cron": f"{_CRON}, catchup=False",
    "cron-catchup": f"{_CRON}, catchup=True",
}
OURS = ("windows", "no-windows")
WITHOUT_WINDOWS = "no-windows"


class DagFile:
    def __init__(self, stack, number, timetables, start_date):
        self.name, self.timetables, self.steps = f"file_{number}", timetables, STEPS
        self._stack, self._start_date = stack, start_date
        self._is_broken = False
        self._write()

    def dag_ids(self, timetable):
        return [f"{self.name}_{timetable}_{index}" for index in range(len(STEPS))]

    def set_paused(self, is_paused):
        for timetable in self.timetables:
            for dag_id in self.dag_ids(timetable):
                self._stack.db.set_paused(dag_id, is_paused)

    def set_broken(self, is_broken):
        self._is_broken = is_broken
        self._write()

    def edit(self, turns):
        """Give each DAG the step of another."""
        self.steps = self.steps[turns:] + self.steps[:turns]
        self._write()

    def _write(self):
        dags = [
            f"with DAG({dag_id!r}, schedule={TIMETABLES[timetable].format(step=step)}, description='{step}',"
            f" start_date=pendulum.parse('{self._start_date.isoformat()}')):\n    {NO_WORK}\n"
            for timetable in self.timetables
            for dag_id, step in zip(self.dag_ids(timetable), self.steps, strict=True)
        ]
        mistake = ["import a_module_that_is_missing\n"] if self._is_broken else []
        self._stack.write_dag(f"{self.name}.py", "\n".join([IMPORTS, HEADER, *mistake, *dags]))
