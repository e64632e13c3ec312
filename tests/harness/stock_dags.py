"""Seeded random DAGs on Airflow's own timetables, as source text."""

from datetime import timedelta

from tests.harness.scheduler_dags import dag_file, moment
from tests.harness.version import AIRFLOW

HEADER = "from airflow.timetables import trigger\nfrom dateutil.relativedelta import relativedelta"
FIXED_ZONES = ["UTC", "Asia/Shanghai", "Asia/Kolkata"]
# Each with a clock change of 2026. Santiago's are at midnight, and Sydney's are the other way round.
CHANGES = {
    "Europe/Berlin": ["03-29", "10-25"],
    "Europe/London": ["03-29", "10-25"],
    "America/New_York": ["03-08", "11-01"],
    "Australia/Sydney": ["04-05", "10-04"],
    "America/Santiago": ["04-05", "09-06"],
}
MINUTES = ["0", "0", "30", "15", "0,30", "*/25"]
HOURS = ["0", "1", "2", "2", "3", "6", "23", "1-3", "2,14", "*/5", "*/6", "*"]
DAYS = ["* * *"] * 6 + ["* * 1-5", "* * sun", "* * 6,7", "*/2 * *", "1-15 * mon", "L * *", "* 3,4,10 *"]


def random_line(random, hours=HOURS, minutes=MINUTES):
    hour = random.choice(hours)
    # Up to 3.1, Airflow leaves the times of an hourly line if its days skip over a clock change.
    return f"{random.choice(minutes)} {hour} {'* * *' if hour == '*' else random.choice(DAYS)}"


def random_cron(random, zone, **fields):
    line = random_line(random, **fields)
    choices = [
        *[f"CronDataIntervalTimetable({line!r}, {zone!r})"] * 2,
        f"CronTriggerTimetable({line!r}, timezone={zone!r})",
        repr(line),
    ]
    return random.choice(choices)


def random_delta(random, steps):
    step = random.choice(steps)
    has_trigger = AIRFLOW >= (2, 11) and random.random() < 0.4
    return f"{'trigger.DeltaTrigger' if has_trigger else 'DeltaDataInterval'}Timetable({step})"


def random_dates(random, zone, around, *, may_end=True):
    """The DAG's dates and three tasks, one that starts later and one that ends sooner."""

    def date(first_hour, last_hour):
        shifted = around + timedelta(minutes=30 * random.randint(2 * first_hour, 2 * last_hour))
        return moment(f"{shifted:%Y-%m-%d %H:%M}", zone)

    tasks = f"""
        BashOperator(task_id="always", bash_command="true")
        BashOperator(task_id="later", bash_command="true", start_date={date(-24, 24)})
        BashOperator(task_id="sooner", bash_command="true", end_date={date(0, 48)})
    """
    end_date = date(24, 96) if may_end and random.random() < 0.6 else None
    return {"start_date": date(-72, -30), "end_date": end_date, "tasks": tasks}


def stock_dag(schedule, **arguments):
    return dag_file(schedule, **{"header": HEADER, **arguments})
