"""The parts of Airflow's objects that this package uses, as protocols.

Airflow's own classes differ between versions, and between a task and the scheduler, so no annotation can
name them. What only some versions have is left out: read it behind a flag, with `getattr`.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, tzinfo
from logging import Logger
from typing import Any, Literal, Protocol, overload


class Task(Protocol):
    """An operator, mapped or not."""

    task_id: str
    task_type: str
    trigger_rule: str
    start_date: datetime | None
    end_date: datetime | None
    template_fields: Collection[str]
    upstream_task_ids: set[str]
    downstream_task_ids: set[str]
    is_setup: bool
    is_teardown: bool
    on_failure_fail_dagrun: bool
    log: Logger

    def set_downstream(self, other: "Task", /) -> None: ...


class Dag(Protocol):
    """A DAG as its file declares it."""

    dag_id: str
    fileloc: str
    description: str | None
    tags: Collection[str]
    timetable: Any  # ours, a stock one or anyone's; from 3.2 the SDK's share no base with the scheduler's
    timezone: tzinfo
    catchup: bool
    start_date: datetime | None
    end_date: datetime | None
    default_args: dict[str, Any]
    jinja_environment_kwargs: dict[str, Any] | None
    task_group: object
    task_dict: Mapping[str, Task]
    tasks: Sequence[Task]


class UsersDag(Protocol):
    """For a public signature. A type checker takes Airflow's own class for this, but not for `Dag`."""

    @property
    def dag_id(self) -> str: ...


class DagRun(Protocol):
    """A run as a task sees it. Airflow 3 adds `run_after`."""

    dag_id: str
    run_id: str
    run_type: str
    conf: dict[str, Any] | None
    logical_date: datetime | None  # on Airflow 3, None where an asset, or a person with no date, triggered it
    data_interval_start: datetime | None
    data_interval_end: datetime | None


class TaskInstance(Protocol):
    dag_id: str
    run_id: str
    task_id: str
    map_index: int
    try_number: int
    task: Task


class Context(Protocol):
    """A task's template context. Any `Mapping[str, Any]` is one."""

    @overload
    def __getitem__(self, name: Literal["dag"], /) -> Dag: ...
    @overload
    def __getitem__(self, name: Literal["task"], /) -> Task: ...
    @overload
    def __getitem__(self, name: Literal["dag_run"], /) -> DagRun: ...
    @overload
    def __getitem__(self, name: Literal["ti"], /) -> TaskInstance: ...
    @overload
    def __getitem__(self, name: str, /) -> Any: ...

    def get(self, name: str, /) -> Any: ...

    def __contains__(self, name: object, /) -> bool: ...

    def __iter__(self) -> Iterator[str]: ...
