"""The page's HTML. Its style and script are inline, and its own policy lets it load nothing else."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment

from airflow_wallclock.reports.timeline.forms import Timeline

_STATIC = Path(__file__).with_name("static")
# They make one module, in this order. Only the last does anything but define names and listen for events.
_SCRIPTS = "dom zones times host choices data pileups marks needs rows axis notes controls page"


def standalone_page(timeline: Timeline) -> str:
    """One file that shows a result of `reports.timeline` and needs no server."""
    return _render(timeline)


@cache
def served_page() -> str:
    """The page that asks `web.app` for its data."""
    return _render(None)


def _render(timeline: Timeline | None) -> str:
    style, script = _read("page.css"), "\n".join(_read(f"{name}.js") for name in _SCRIPTS.split())
    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; connect-src 'self'; img-src data:; "
        f"style-src {_digest(style)}; script-src {_digest(script)}"
    )
    template = Environment(autoescape=True).from_string(_read("page.html"))
    return template.render(policy=policy, style=style, script=script, timeline=timeline, zones=_zone_names())


def _zone_names() -> list[str]:
    """Today's names. A browser's own list has Asia/Calcutta and Europe/Kiev."""
    table = (files("tzdata.zoneinfo") / "zone.tab").read_text(encoding="utf-8")
    return sorted(line.split("\t")[2] for line in table.splitlines() if not line.startswith("#"))


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
