"""What all subcommands share: telling a user's mistake from a bug of ours."""

import os
import subprocess
import sys

import pytest

from tests.harness.command import command

PREVIEW = ("preview", "--at", "06:00", "--timezone", "UTC")


@pytest.fixture(params=[ValueError, OSError, KeyError, ZeroDivisionError])
def bug(request, monkeypatch):
    def faulty(arguments):
        raise request.param("planted")

    monkeypatch.setattr("airflow_wallclock.cli.preview.run", faulty)
    return request.param.__name__


def test_a_bug_is_not_bad_use(bug, capfd):
    status, out, err = command(capfd, *PREVIEW)

    assert (status, out, err.count("\n")) == (3, "", 1)
    assert f"internal error: {bug}: " in err
    assert "add --traceback" in err


def test_a_bugs_traceback_is_shown_on_request(bug, capfd):
    status, out, err = command(capfd, *PREVIEW, "--traceback")

    assert (status, out) == (3, "")
    assert "in faulty" in err
    assert "add --traceback" not in err


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ((*PREVIEW, "--on", "someday"), "someday"),
        ((*PREVIEW, "--from", "2027-02-01", "--until", "2027-01-01"), "is not after"),
        ((*PREVIEW, "--html", "missing/page.html"), "cannot write missing/page.html"),
        ((*PREVIEW, "--ics", "."), "cannot write ."),
        ((*PREVIEW, "--from", "2027-01-01", "--until", "2029-01-01", "--html", "page.html"), "within a year"),
        (("preview", "missing.py"), "does not exist"),
        (("check", "missing.py"), "does not exist"),
        (("check", ".", "--ignore", "nothing"), "names no rule"),
        (("quiet", "--for", "soon"), "soon"),
    ],
)
def test_a_mistake_is_bad_use(words, phrase, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    command(capfd, *words).assert_refused(phrase)


def test_a_mistake_in_airflows_settings_is_bad_use():
    env = {**os.environ, "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": "sqlite:///relative.db"}
    program = [sys.executable, "-m", "airflow_wallclock.cli", "quiet"]
    result = subprocess.run(program, env=env, capture_output=True, text=True)

    assert result.returncode == 2, result.stderr
    assert "relative" in result.stderr
