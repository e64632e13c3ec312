"""What this process inherited. Read at import, before a task of its own sets the same variables."""

import os

# A process that a task started, such as a virtualenv's, has no way to the DAG.
STARTED_BY_TASK = "AIRFLOW_CTX_DAG_ID" in os.environ
