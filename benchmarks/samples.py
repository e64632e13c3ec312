"""Schedules and zones drawn at random, so that nothing is tuned to them. SEED=n repeats a draw."""

import os
import random
from zoneinfo import available_timezones

SEED = int(os.environ.get("SEED") or random.randrange(1_000_000))
_REGIONS = ("Africa/", "America/", "Asia/", "Australia/", "Europe/", "Pacific/")
_ZONES = sorted(zone for zone in available_timezones() if zone.startswith(_REGIONS))

draw = random.Random(SEED)

CRON_SHAPES = {
    "minutes": lambda: f"*/{draw.choice([1, 5, 10, 15, 30])} * * * *",
    "hourly": lambda: f"{draw.randrange(60)} * * * *",
    "office hours": lambda: (
        f"*/{draw.choice([10, 20, 30])} {draw.randint(6, 9)}-{draw.randint(15, 19)} * * mon-fri"
    ),
    "daily": lambda: f"{draw.randrange(60)} {draw.randrange(24)} * * *",
    "weekdays": lambda: f"{draw.randrange(60)} {draw.randrange(24)} * * mon-fri",
    "weekly": lambda: f"{draw.randrange(60)} {draw.randrange(24)} * * {draw.choice(['mon', 'wed', 'sat'])}",
    "monthly": lambda: f"{draw.randrange(60)} {draw.randrange(24)} {draw.randint(1, 28)} * *",
}


def zone():
    return draw.choice(_ZONES)


def crons(each=4, shapes=CRON_SHAPES):
    """(line, zone) pairs, the same number of each shape."""
    return [(CRON_SHAPES[shape](), zone()) for shape in shapes for _ in range(each)]
