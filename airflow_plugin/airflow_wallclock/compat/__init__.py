"""The only package that knows Airflow's versions or touches its database."""

import re

import airflow

AIRFLOW = tuple(map(int, re.findall(r"\d+", airflow.__version__)[:3]))

STOCK_IDS_NAME_LOGICAL_DATE = AIRFLOW < (3, 2)
PLUGINS_GET_LOGIN_COOKIE = AIRFLOW >= (3, 1, 1)
