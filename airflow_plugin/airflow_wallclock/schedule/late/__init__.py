"""Which run is next, and which late times run. No Airflow here, and times are epoch seconds.

facts       what goes into the decision, and what comes out
decision    its steps; the first is in on_time, and the last in window
rules       `missed`, `max_delay` and `max_pause`
position    where a stored run or answer, perhaps of another schedule, stands in this one
"""

from airflow_wallclock.schedule.late.position import declared_for

__all__ = ["declared_for"]
