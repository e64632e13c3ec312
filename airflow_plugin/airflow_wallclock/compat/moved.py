"""Airflow's modules that have moved, by their path on this version. Callers import them when needed."""

from airflow_wallclock.compat import HAS_TASK_SDK, SDK_IS_SPLIT_FROM_CORE

CURRENT_CONTEXT = "airflow.sdk" if HAS_TASK_SDK else "airflow.operators.python"
XCOM = "airflow.sdk.execution_time.xcom" if HAS_TASK_SDK else "airflow.models.xcom"

DAG_BAG = "airflow.dag_processing.dagbag" if SDK_IS_SPLIT_FROM_CORE else "airflow.models.dagbag"
DECODERS = f"airflow.serialization.{'decoders' if SDK_IS_SPLIT_FROM_CORE else 'serialized_objects'}"
EXCEPTIONS = "airflow.sdk.exceptions" if SDK_IS_SPLIT_FROM_CORE else "airflow.exceptions"
FILE_SEARCH = "airflow._shared.module_loading" if SDK_IS_SPLIT_FROM_CORE else "airflow.utils.file"
