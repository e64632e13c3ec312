"""What differs between Airflow's versions, as named flags. No other package compares versions."""

import re

import airflow

_AIRFLOW = tuple(map(int, re.findall(r"\d+", airflow.__version__)[:3]))

SURVIVES_RUN_ID_ERRORS = _AIRFLOW >= (2, 7, 3)  # before, an error in `generate_run_id` ends the scheduler
COUNTS_CLEARS = _AIRFLOW >= (2, 8)

HAS_TASK_SDK = _AIRFLOW >= (3,)  # tasks go through an API, and cannot reach the database
HAS_SCHEMA_3 = _AIRFLOW >= (3,)  # `logical_date`, `run_after`, `is_stale`; no sub-DAGs
KEEPS_EARLIER_VERSIONS = _AIRFLOW >= (3,)  # of a stored DAG
SCHEDULER_RUNS_BACKFILLS = _AIRFLOW >= (3,)  # Airflow 2's command runs the tasks itself
STORES_DEFAULT_CATCHUP = _AIRFLOW >= (3,)
HAS_NEIGHBOURING_DATES = _AIRFLOW < (3,)  # `prev_ds` and its kin
HAS_SCHEDULE_INTERVAL = _AIRFLOW < (3,)  # on a DAG, beside its timetable
SENSOR_TAKES_NO_DATES_FOR_ALL = _AIRFLOW >= (3,)  # given an empty list, `ExternalTaskSensor` counts every run
HAS_SLAS = _AIRFLOW < (3,)
SUPERVISOR_HAS_SEND = _AIRFLOW >= (3, 0, 3)

HAS_DEADLINES = _AIRFLOW >= (3, 1)
STORED_DAG_CREATES_RUNS = _AIRFLOW >= (3, 1)
PLUGINS_GET_LOGIN_COOKIE = _AIRFLOW >= (3, 1, 1)

TASKS_CAN_ASK_FOR_DAGS = _AIRFLOW >= (3, 2)
SDK_IS_SPLIT_FROM_CORE = _AIRFLOW >= (3, 2)  # it has its own timetables, and modules moved
PROVIDERS_ADD_COMMANDS = _AIRFLOW >= (3, 2)
LISTS_TEAMS_OF_DAGS = _AIRFLOW >= (3, 2)  # in one query

PLUGINS_ADD_DEADLINES = _AIRFLOW >= (3, 3)
TRIGGERER_RENDERS = _AIRFLOW >= (3, 3)  # the fields of a `start_from_trigger` task
