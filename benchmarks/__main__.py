"""python -m benchmarks [NAME...]: prints Markdown tables. docs/performance.md has the method."""

import os
import sys
import tempfile
from importlib import import_module

NAMES = ["calls", "footprint", "preview", "check", "audit", "page"]

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"No benchmark is called {', '.join(sorted(unknown))}. Choose from {', '.join(NAMES)}.")
with tempfile.TemporaryDirectory(prefix="wallclock-bench-") as home:
    for name in [name for name in os.environ if name.startswith(("AIRFLOW__", "AIRFLOW_CONFIG"))]:
        del os.environ[name]
    os.environ |= {"AIRFLOW_HOME": home, "AIRFLOW__LOGGING__LOGGING_LEVEL": "ERROR"}
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name}\n", flush=True)
        import_module(f"benchmarks.{name}").main()
