"""An audit in Prometheus's text format."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily

from airflow_wallclock.reports.audit.results import Audit, DagAudit


class _Gauge(NamedTuple):
    name: str
    help: str
    value: Callable[[DagAudit], float | None]  # None for no sample


_GAUGES = (
    _Gauge(
        "wallclock_overdue_runs",
        "Declared times in the audited range that are past finish_by with no successful run.",
        lambda dag: None if dag.problem else len(dag.overdue),
    ),
    _Gauge(
        "wallclock_missed_runs",
        "Declared times in the audited range that should have a run and have none.",
        lambda dag: None if dag.problem else dag.missed,
    ),
    _Gauge(
        "wallclock_start_delay_seconds",
        "How long after it was due the newest scheduled run started.",
        lambda dag: dag.lateness.newest if dag.lateness else None,
    ),
    _Gauge(
        "wallclock_next_run_timestamp_seconds",
        "When the next scheduled run is due to start.",
        lambda dag: dag.next_run,
    ),
    _Gauge(
        "wallclock_last_success_timestamp_seconds",
        "When the latest successful run ended.",
        lambda dag: dag.last_success,
    ),
)
_NOT_AUDITED = _Gauge(
    "wallclock_not_audited",
    "1 for a DAG that could not be audited, so that nothing is known of its runs.",
    lambda dag: 1 if dag.problem else None,
)


def audit_metrics(audit: Audit) -> str:
    registry = CollectorRegistry()
    registry.register(_Collector(audit.dags))
    return generate_latest(registry).decode()


class _Collector:
    def __init__(self, dags: list[DagAudit]) -> None:
        self._dags = dags

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield from map(self._family, _GAUGES)
        if any(dag.problem for dag in self._dags):
            yield self._family(_NOT_AUDITED)

    def _family(self, gauge: _Gauge) -> GaugeMetricFamily:
        family = GaugeMetricFamily(gauge.name, gauge.help, labels=["dag_id"])
        for dag in self._dags:
            if (value := gauge.value(dag)) is not None:
                family.add_metric([dag.dag_id], value)
        return family
