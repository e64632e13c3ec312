"""Airflow's modules that have moved, by their path on this version. Callers import them when needed."""

from airflow_wallclock.compat import HAS_TASK_SDK, SDK_IS_SPLIT_FROM_CORE, STORED_DAG_CREATES_RUNS

CURRENT_CONTEXT = "airflow.sdk" if HAS_TASK_SDK else "airflow.operators.python"
XCOM = "airflow.sdk.execution_time.xcom" if HAS_TASK_SDK else "airflow.models.xcom"
CONTEXT_ACCESSORS = "airflow.sdk.execution_time.context" if HAS_TASK_SDK else "airflow.utils.context"
SET_CONTEXT = "airflow.sdk.execution_time.context" if HAS_TASK_SDK else "airflow.models.taskinstance"
LATEST_ONLY = f"airflow.{'providers.standard.' if HAS_TASK_SDK else ''}operators.latest_only"
TASK_RUNNER = "airflow.sdk.execution_time.task_runner"

DAG_BAG = "airflow.dag_processing.dagbag" if SDK_IS_SPLIT_FROM_CORE else "airflow.models.dagbag"
DECODERS = f"airflow.serialization.{'decoders' if SDK_IS_SPLIT_FROM_CORE else 'serialized_objects'}"
EXCEPTIONS = "airflow.sdk.exceptions" if SDK_IS_SPLIT_FROM_CORE else "airflow.exceptions"
FILE_SEARCH = "airflow._shared.module_loading" if SDK_IS_SPLIT_FROM_CORE else "airflow.utils.file"
MACRO_PLUGINS = "airflow.sdk.plugins_manager" if SDK_IS_SPLIT_FROM_CORE else "airflow.plugins_manager"

# Classes, as "module:name".
TASK_INSTANCE = (
    f"{TASK_RUNNER}:RuntimeTaskInstance" if HAS_TASK_SDK else "airflow.models.taskinstance:TaskInstance"
)
if SDK_IS_SPLIT_FROM_CORE:
    RUN_CREATOR = "airflow.serialization.definitions.dag:SerializedDAG"
    _DEADLINES = "airflow.serialization.definitions.deadline:SerializedReferenceModels"
else:
    RUN_CREATOR = f"{DECODERS}:SerializedDAG" if STORED_DAG_CREATES_RUNS else "airflow.models.dag:DAG"
    _DEADLINES = "airflow.models.deadline:ReferenceModels"
LOGICAL_DATE_DEADLINE = f"{_DEADLINES}.DagRunLogicalDateDeadline"
