"""The page and its data, inside Airflow's API server. Airflow leaves it to a plugin to check who asks."""

from typing import Annotated

from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from fastapi import Depends, FastAPI, HTTPException, Query
from fastapi.responses import HTMLResponse, JSONResponse

from airflow_wallclock.reports.timeline.stored import past_runs, stored_timeline
from airflow_wallclock.schedule.days import DAY
from airflow_wallclock.web.access import readable_dags, signed_in_user, with_readable_runs
from airflow_wallclock.web.page import served_page

LONGEST_RANGE_DAYS = 32
MOST_BINS = 1000
MOST_DAGS_WITH_RUNS = 100

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_YEAR_2201 = 7_289_654_400

app = FastAPI(dependencies=[Depends(signed_in_user)], openapi_url=None)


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


@app.get("/")
def page() -> HTMLResponse:
    return HTMLResponse(
        served_page(), headers=_HEADERS | {"Content-Security-Policy": "frame-ancestors 'self'"}
    )


@app.get("/timeline")
def timeline(user: User, seconds: Range) -> JSONResponse:
    return JSONResponse(stored_timeline(readable_dags(user), seconds.start, seconds.stop), headers=_HEADERS)


@app.get("/runs")
def runs(
    user: User,
    seconds: Range,
    size: Annotated[int, Query(alias="bin", ge=1, le=DAY)],
    dag_ids: Annotated[list[str], Query(alias="dag", max_length=MOST_DAGS_WITH_RUNS)],
) -> JSONResponse:
    """A DAG that the user may not read is left out, like one that does not exist."""
    if len(seconds) > size * MOST_BINS:
        raise HTTPException(
            422, f"bin={size} cuts the range into more than {MOST_BINS} parts; give a larger one."
        )
    found = past_runs(with_readable_runs(user, dag_ids), seconds.start, seconds.stop, size)
    return JSONResponse(found, headers=_HEADERS)
