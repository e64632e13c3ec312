"""The `airflow-wallclock` command, run in this process."""

import json
from typing import NamedTuple

from airflow_wallclock.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    def assert_refused(self, *phrases):
        assert (self.status, self.out) == (2, "")
        assert self.err.count("\n") == 1, self.err
        for phrase in phrases:
            assert phrase in self.err


def command(capfd, *words):
    capfd.readouterr()
    status = main(list(map(str, words)))
    return Result(status, *capfd.readouterr())
