"""The version of the Airflow under test, worked out apart from the package's own flags."""

from importlib.metadata import version

from packaging.version import Version

AIRFLOW = Version(version("apache-airflow")).release
