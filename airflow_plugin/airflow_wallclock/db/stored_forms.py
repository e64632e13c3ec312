"""The JSON in a row of `serialized_dag`."""

import json
import zlib
from typing import Any


def unpack(data: Any, compressed: bytes | None) -> dict[str, Any]:
    """The DAG in a row of `serialized_dag`."""
    if compressed:
        data = zlib.decompress(compressed)
    if data is None:
        raise LookupError("Airflow has not stored the DAG yet")
    dag: dict[str, Any] = (data if isinstance(data, dict) else json.loads(data))["dag"]
    return dag


def timetable_text(dag: dict[str, Any]) -> str:
    """Equal for two stored DAGs when their timetables are."""
    if "timetable" in dag:
        return json.dumps({"timetable": dag["timetable"]}, sort_keys=True)
    return json.dumps({key: dag.get(key) for key in ("schedule_interval", "timezone")}, sort_keys=True)
