"""Under libfaketime 0.9.10, the system call behind Python 3.11's `time.sleep` fails with EINVAL."""

import select
import time


def _sleep(seconds):
    select.select([], [], [], seconds)


time.sleep = _sleep
