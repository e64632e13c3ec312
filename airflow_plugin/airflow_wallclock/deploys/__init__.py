"""Deploys that cannot silently corrupt a run."""

from airflow_wallclock.deploys.guard import guard_deploys

__all__ = ["guard_deploys"]
