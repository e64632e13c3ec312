"""`make up`: Airflow and its UI on the examples in dags/, until Ctrl-C."""

import argparse
import sys
import time

from dev.local import TRIGGERER, LocalStack
from dev.processes import free_port
from dev.stack import CHECKOUT


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8080, help="of the UI; another is taken if it is in use")
    stack = LocalStack(
        CHECKOUT / ".airflow",
        dags_folder=CHECKOUT / "dags",
        ui=True,
        port=free_port(parser.parse_args().port),
        config={"dag_processor.min_file_process_interval": 10, "dag_processor.refresh_interval": 10},
        processes={"triggerer": TRIGGERER},
    )
    print("Starting Airflow, which takes about half a minute ...", flush=True)
    try:
        with stack:
            stack.wait_until(lambda: stack.db.rows("dag"), "the examples to be parsed")
            print(
                f"\n  Open      {stack.url}\n"
                f"  Username  {stack.login.username}\n"
                f"  Password  {stack.login.password}\n\n"
                f"The examples start paused. Logs and the database are in {stack.home}.\n"
                "Ctrl-C stops Airflow.",
                flush=True,
            )
            try:
                while not (crashed := stack.crashed()):
                    time.sleep(1)
            finally:
                print("\nStopping Airflow ...", flush=True)
            sys.exit(f"The {crashed[0]} ended; see {stack.home / crashed[0]}.log")
    except KeyboardInterrupt:
        print("Airflow has stopped.")


if __name__ == "__main__":
    main()
