"""What the plugin tells Airflow about the page. Every Airflow process imports this, so it loads nothing."""

from importlib import import_module
from typing import TYPE_CHECKING
from urllib.parse import quote

from airflow_wallclock.compat import PLUGINS_GET_LOGIN_COOKIE

if TYPE_CHECKING:
    from airflow.plugins_manager import ExternalViewDict, FastAPIAppDict, FastAPIRootMiddlewareDict
    from starlette.types import ASGIApp, Receive, Scope, Send

_NAME = "Wall clock"
_PATH = "wallclock"
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="{}" stroke-width="2" '
    'stroke-linecap="round"><circle cx="12" cy="12" r="10" fill="{}"/><path d="M12 6.5V12h4.5"/></svg>'
)


class PageApp:
    """Stands in for `web.app` until the first request."""

    async def __call__(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        from asyncio import to_thread

        # In a thread, since the first import would hold up every other request.
        await (await to_thread(import_module, "airflow_wallclock.web.app")).app(scope, receive, send)


class AddSlash:
    """Sends /wallclock on to /wallclock/. Airflow gives a plugin's app only the paths below its prefix."""

    def __init__(self, app: "ASGIApp") -> None:
        self._app = app

    async def __call__(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        if scope["type"] == "http" and scope["path"].removeprefix(scope.get("root_path", "")) == f"/{_PATH}":
            from starlette.responses import RedirectResponse

            await RedirectResponse(f"{_PATH}/")(scope, receive, send)
        else:
            await self._app(scope, receive, send)


MIDDLEWARES: list["FastAPIRootMiddlewareDict"] = []
FASTAPI_APPS: list["FastAPIAppDict"] = []
EXTERNAL_VIEWS: list["ExternalViewDict"] = []

if PLUGINS_GET_LOGIN_COOKIE:  # which is all that a frame sends
    FASTAPI_APPS.append({"name": _NAME, "app": PageApp(), "url_prefix": f"/{_PATH}"})
    MIDDLEWARES.append({"name": _NAME, "middleware": AddSlash})
    EXTERNAL_VIEWS.append(
        {
            "name": _NAME,
            "destination": "nav",
            "nav_top_level": True,
            "url_route": _PATH,
            "href": f"{_PATH}/",  # relative to the UI's <base>, so it holds under any `[api] base_url`
            "icon": f"data:image/svg+xml,{quote(_ICON.format('#34415a', '#fff'))}",
            "icon_dark_mode": f"data:image/svg+xml,{quote(_ICON.format('#e6ebf5', 'none'))}",
        }
    )
