"""python -m benchmarks [NAME...]: prints Markdown tables. docs/figures.md has the method."""

import os
import subprocess
import sys
import tempfile

NAMES = ["calls", "queries", "context", "footprint", "pin", "files", "preview", "check", "audit", "page"]

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"No benchmark is called {', '.join(sorted(unknown))}. Choose from {', '.join(NAMES)}.")
own = {
    name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW__", "AIRFLOW_CONFIG"))
}
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    # A process for each, since a child's peak memory starts at its parent's.
    with tempfile.TemporaryDirectory(prefix="wallclock-bench-") as home:
        settings = {"AIRFLOW_HOME": home, "AIRFLOW__LOGGING__LOGGING_LEVEL": "ERROR"}
        program = f"from benchmarks.{name} import main; main()"
        subprocess.run([sys.executable, "-c", program], env=own | settings, check=True)
