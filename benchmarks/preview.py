"""`preview` with flags alone, from the start of the process to its end."""

import shlex
import tempfile

from benchmarks.commands import COMMAND, measure
from benchmarks.timing import header, row

QUICK = {
    "a daily time": "--at 06:00 --timezone Asia/Shanghai --covers 'previous day'",
    "the same, --json": "--at 06:00 --timezone Asia/Shanghai --covers 'previous day' --json",
    "a cron line": "--cron '*/5 9-17 * * 1-5' --timezone America/New_York",
    "a holiday calendar": "--at 18:00 --on 'last business day' --calendar DE --timezone Europe/Berlin",
    "--ics": "--at 06:00 --timezone Asia/Shanghai --ics",
}
LONG = {
    f"{count:,} runs": f"--every 1m --timezone Europe/Berlin --count {count}" for count in (10_000, 100_000)
}


def main():
    header("`preview` of", "Time", "Memory")
    with tempfile.TemporaryDirectory() as home:
        for name, flags in (QUICK | LONG).items():
            cost = measure(
                [*COMMAND, "preview", *shlex.split(flags)], home, repeats=7 if name in QUICK else 2
            )
            row(name, f"{cost.seconds * 1000:,.0f} ms", f"{cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
