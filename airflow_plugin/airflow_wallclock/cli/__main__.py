import sys

from airflow_wallclock.cli import main

sys.exit(main())
