"""The page and its data, inside Airflow's API server. Airflow leaves it to a plugin to check who asks.

The page asks for `dags`, and then for the `timeline` and `runs` of the rows on its screen. That much is quick
however many DAGs there are. The `findings` and the `timeline` of all DAGs follow.
"""

from collections.abc import Sequence
from concurrent.futures.process import BrokenProcessPool
from math import ceil
from typing import Annotated

from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exception_handlers import http_exception_handler
from fastapi.responses import HTMLResponse, JSONResponse

from airflow_wallclock.errors import UsageError
from airflow_wallclock.reports.audit.ranges import read_range
from airflow_wallclock.reports.timeline.findings import findings
from airflow_wallclock.reports.timeline.stored import listing, past_runs, stored_timeline
from airflow_wallclock.schedule import ScheduleError
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.web.access import readable_dags, signed_in_user, with_readable_runs
from airflow_wallclock.web.answers import Report, as_json, audit_report, is_quick
from airflow_wallclock.web.page import served_page
from airflow_wallclock.web.worker import Worker

LONGEST_RANGE_DAYS = 32
MOST_BINS = 1000
MOST_NAMED_DAGS = 100

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_PAGE_HEADERS = _HEADERS | {"Content-Security-Policy": "frame-ancestors 'self'"}
_YEAR_2201 = 7_289_654_400

app = FastAPI(dependencies=[Depends(signed_in_user)], openapi_url=None)
_worker = Worker()


def _range(
    start: Annotated[int, Query(ge=0, le=_YEAR_2201)], end: Annotated[int, Query(ge=0, le=_YEAR_2201)]
) -> range:
    if not 0 < end - start <= LONGEST_RANGE_DAYS * DAY:
        raise HTTPException(
            422, f"end={end} must be after start={start}, by {LONGEST_RANGE_DAYS} days at most."
        )
    return range(start, end)


User = Annotated[BaseUser, Depends(signed_in_user)]
Range = Annotated[range, Depends(_range)]
NAMED = Query(alias="dag", max_length=MOST_NAMED_DAGS)


@app.get("/")
def page() -> HTMLResponse:
    return HTMLResponse(served_page(), headers=_PAGE_HEADERS)


@app.exception_handler(HTTPException)
async def _refuse(request: Request, refusal: HTTPException) -> Response:
    """The page holds no data, and leads to the sign-in itself: only it sees the address after the "#"."""
    if request.scope.get("endpoint") is page:
        return HTMLResponse(served_page(), refusal.status_code, _PAGE_HEADERS)
    return await http_exception_handler(request, refusal)


@app.get("/dags")
def dags(user: User) -> JSONResponse:
    return JSONResponse(listing(readable_dags(user)), headers=_HEADERS)


@app.get("/timeline")
async def timeline(user: User, seconds: Range, named: Annotated[list[str] | None, NAMED] = None) -> Response:
    dag_ids = await run_in_threadpool(readable_dags, user, named)
    return await _answer(stored_timeline, dag_ids, seconds, is_urgent=named is not None)


@app.get("/runs")
def runs(
    user: User,
    seconds: Range,
    size: Annotated[int, Query(alias="bin", ge=1, le=DAY)],
    named: Annotated[list[str], NAMED],
) -> JSONResponse:
    """A DAG that the user may not read is left out, like one that has no runs."""
    if len(seconds) > size * MOST_BINS:
        raise HTTPException(
            422, f"bin={size} cuts the range into more than {MOST_BINS} parts; give a larger one."
        )
    found = past_runs(with_readable_runs(user, named), seconds.start, seconds.stop, size)
    return JSONResponse(found, headers=_HEADERS)


@app.get("/findings")
async def what_needs_someone(user: User, seconds: Range) -> Response:
    return await _answer(findings, await run_in_threadpool(_auditable, user, None), seconds)


@app.get("/audit")
async def audit(
    user: User,
    start: Annotated[str | None, Query(alias="from")] = None,
    until: str | None = None,
    named: Annotated[list[str] | None, NAMED] = None,
) -> Response:
    """As `airflow-wallclock audit --json`."""
    try:
        first, end = (ceil(moment.timestamp()) for moment in read_range(start, until, prefix=""))
    except (UsageError, ScheduleError) as refusal:
        raise HTTPException(422, str(refusal)) from refusal
    # Unless some are named, removed DAGs are in too: the audit tells of their unfinished runs.
    dag_ids = await run_in_threadpool(_auditable if named else with_readable_runs, user, named)
    if unknown := sorted(set(named or ()).difference(dag_ids)):
        raise HTTPException(404, f"There is no DAG {unknown[0]!r} whose runs you may read.")
    return await _answer(audit_report, dag_ids, range(first, end))


def _auditable(user: BaseUser, named: list[str] | None) -> list[str]:
    return listing(with_readable_runs(user, named))["dags"]


async def _answer(
    report: Report, dag_ids: Sequence[str], seconds: range, is_urgent: bool = False
) -> Response:
    """What is urgent does not queue for the worker."""
    question = (tuple(dag_ids), seconds.start, seconds.stop)
    try:
        if is_urgent or await run_in_threadpool(is_quick, *question):
            text = await run_in_threadpool(as_json, report, *question)
        else:
            text = await _worker.answer(as_json, report, *question)
    except BrokenProcessPool as error:
        raise HTTPException(503, "The process that reads all DAGs has ended. It may lack memory.") from error
    return Response(text, media_type="application/json", headers=_HEADERS)
