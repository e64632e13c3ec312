"""Which dates a DAG's tasks read, and whether `dates="local"` would change what they get."""

import inspect
from textwrap import dedent

import pytest

from airflow_wallclock.dags.files import load_dag_files
from airflow_wallclock.dags.reads import dates_read
from airflow_wallclock.dags.reads.values import OUR_MACRO
from airflow_wallclock.macros import MACROS
from tests.harness.version import AIRFLOW

STANDARD = "airflow.providers.standard" if AIRFLOW >= (3,) else "airflow"
HEADER = f"""\
import functools, json, logging
from datetime import datetime, timedelta
from airflow import DAG
from airflow.{"sdk" if AIRFLOW >= (3,) else "decorators"} import task
from {STANDARD}.operators.bash import BashOperator
from {STANDARD}.operators.empty import EmptyOperator
from {STANDARD}.operators.python import PythonOperator, ShortCircuitOperator
from {STANDARD}.operators.trigger_dagrun import TriggerDagRunOperator
from {STANDARD}.sensors.external_task import ExternalTaskSensor
from {STANDARD}.sensors.time_delta import TimeDeltaSensor
from {STANDARD}.sensors.weekday import DayOfWeekSensor
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.{"sdk" if AIRFLOW >= (3,) else "operators.python"} import get_current_context
from airflow_wallclock import guard_deploys, not_before
from airflow_wallclock.macros import local_ds
def bash(command="true", **more): return BashOperator(task_id="work", bash_command=command, **more)
def python(function, **more): return PythonOperator(task_id="work", python_callable=function, **more)
def day_of(context): return context["ds"]
def in_paris(moment): return moment.in_timezone("Europe/Paris")
MACROS = dict(paris=in_paris)
with DAG("dag", schedule=None, start_date=datetime(2026, 1, 1), user_defined_macros=MACROS) as dag:
"""


@pytest.fixture
def reads(tmp_path):
    (tmp_path / "outer.sql").write_text("select {% include 'inner.sql' %}")
    (tmp_path / "inner.sql").write_text(
        "'{{ ds_nodash }}' {% if false %}{% include 'outer.sql' %}{% endif %}"
    )

    def reads(tasks):
        body = "".join(f"    {line}\n" for line in dedent(tasks).strip().splitlines())
        (tmp_path / "dag.py").write_text(HEADER + body)
        (file,) = load_dag_files([tmp_path / "dag.py"])
        assert not file.error
        return dates_read(file.dags[0])

    return reads


def changing(found):
    return {read.value.name for read in found if read.changes_when_local}


CHANGES = [
    ("bash('{{ ds }} {{ ts }}')", "ds ts"),
    ("bash(env={'A': ['{{ macros.ds_add(yesterday_ds, 1) }}']})", "yesterday_ds"),
    ("bash('{{ local_ds(data_interval_end) }} {{ data_interval_end }}')", "data_interval_end"),
    ("bash('{{ add_business_days(ds, -1) }}')", "ds"),
    ("bash('{% set ds = ds ~ 1 %}{{ ds }}')", "ds"),
    ("bash('{% if params.x %}{% set ds = 1 %}{% endif %}{{ ds }}')", "ds"),
    ("bash('{{ logical_date.start_of(\"day\").timestamp() }}')", "logical_date"),
    ("bash('{% include params.file %}')", "context"),
    ("SQLExecuteQueryOperator(task_id='work', sql='outer.sql')", "ds_nodash"),
    ("SQLExecuteQueryOperator.partial(task_id='work').expand(sql=['outer.sql'])", "ds_nodash"),
    (
        "BashOperator.partial(task_id='work', env={'A': '{{ ts }}'}).expand(bash_command=['{{ ds }}'])",
        "ds ts",
    ),
    ("BashOperator.partial(task_id='work').expand_kwargs([{'bash_command': '{{ ds }}'}])", "ds"),
    (
        "@task\ndef work(n, logical_date=None): print(logical_date)\nwork.expand(n=['{{ ds }}'])",
        "ds logical_date",
    ),
    (
        "python(lambda **kwargs: kwargs.get('prev_data_interval_end_success'))",
        "prev_data_interval_end_success",
    ),
    ("python(lambda **kwargs: day_of(kwargs))", "ds"),
    ("def inner(ds, **_): print(ds)\npython(lambda **kwargs: inner(**kwargs))", "ds"),
    ("def inner(): return get_current_context()['ts']\npython(lambda: print(inner()))", "ts"),
    (
        """
        class Loader:
            def run(self): print(get_current_context()["ds"])
        def work():
            loader = Loader()
            loader.run()
        python(work)
        """,
        "ds",
    ),
    ("python(functools.partial(lambda a, ds: ds, 1))", "ds"),
    ("python(lambda **kwargs: json.loads('{}').send(kwargs))", "context"),
    ("python(lambda key, **kwargs: kwargs[key], op_args=['ds'])", "context"),
    ("python(eval('lambda **kwargs: 1'))", "context"),
    ("bash(pre_execute=day_of)", "ds"),
    ("bash(pre_execute=day_of)\nguard_deploys(dag)", "ds"),
    ("bash(on_failure_callback=[day_of])", "ds"),
    ("bash()\ndag.on_success_callback = day_of", "ds"),
    ("DayOfWeekSensor(task_id='work', week_day='Monday', use_task_logical_date=True)", "logical_date"),
    (
        "ExternalTaskSensor(task_id='work', external_dag_id='a', execution_date_fn=lambda d: d.at(3))",
        "logical_date",
    ),
    (
        """
        class Own(BashOperator):
            def __init__(self, day="{{ ts }}", **more):
                super().__init__(bash_command="true", **more)
                self.day = day
            template_fields = ("day",)
            def execute(self, ctx):
                self.load(ctx)
                return super().execute(ctx)
            def load(self, given): print(given["ds"])
        Own.partial(task_id="work").expand(cwd=["/"])
        """,
        "ds ts",
    ),
    (
        """
        class Query:
            template_fields = ("text",)
            text = "{{ ds }}"
        python(print, op_args=[Query()])
        """,
        "ds context",
    ),
    (
        """
        class Broken(EmptyOperator):
            template_fields = ("field",)
            field = property(lambda self: 1 / 0 if self.task_id == "late" else "")
        Broken(task_id="work").__dict__["task_id"] = "late"
        """,
        "context",
    ),
]


@pytest.mark.parametrize(("tasks", "names"), CHANGES)
def test_a_date_that_would_change(reads, tasks, names):
    assert changing(reads(tasks)) == set(names.split())


STAYS = [
    "bash('echo ds {{ params.ds }} {{ run_id }} {{ broken')",
    "bash('{{ ts_nodash }} {{ dag_run.logical_date.date() }} {{ ti.execution_date | ds }}')",
    "bash('{{ local_ds(logical_date) }} {{ ts | local_dt }} {{ macros.wallclock.cst(value=ts) }}')",
    "bash('{{ local_ds(prev_data_interval_start_success or data_interval_start - macros.timedelta(1)) }}')",
    "bash('{% set end = data_interval_end %}{% if end %}{{ end.in_timezone(\"UTC\") | ds }}{% endif %}')",
    "bash('{% set ds = local_ds() %}{{ ds }}{% for ts in [1] %}{{ ts }}{% endfor %}')",
    "bash('{{ paris(logical_date).date() }}')",
    "EmptyOperator(task_id='a') >> TimeDeltaSensor(task_id='b', delta=timedelta(1)) >> not_before('09:00')",
    "SQLExecuteQueryOperator(task_id='work', sql='select 1')\nguard_deploys(dag)",
    "TriggerDagRunOperator(task_id='work', trigger_dag_id='other')",
    "DayOfWeekSensor(task_id='work', week_day='Monday')",
    "ExternalTaskSensor(task_id='work', external_dag_id='a', execution_date_fn=lambda d: d - timedelta(1))",
    "ShortCircuitOperator(task_id='work', python_callable=lambda ti, **kwargs: kwargs['params'])",
    "python(lambda **kwargs: logging.info(kwargs))",
    "python(lambda ds, **kwargs: (ds, kwargs['ts']), op_args=[1], op_kwargs={'ts': 2})",
    "python(lambda logical_date: local_ds(logical_date))",
    "python(lambda logical_date: in_paris(logical_date).date())",
    "@task\ndef work(ds): print(ds)\nwork('{{ local_ds() }}')",
    "@task\ndef work(logical_date=None):\n logical_date = in_paris(logical_date)\n"
    " print(logical_date)\nwork()",
    "class Own(BashOperator):\n def execute(self, context): super().execute(context)\n"
    "Own(task_id='a', bash_command='')",
]


@pytest.mark.parametrize("tasks", STAYS)
def test_nothing_that_would_change(reads, tasks):
    assert changing(reads(tasks)) == set()


def test_a_read_names_its_task_and_place(reads):
    assert list(map(str, reads("bash('{{ ds }}', pre_execute=lambda context: json.send(context))"))) == [
        "task work reads ds in bash_command",
        "task work hands the context to code that cannot be read, in <lambda>()",
    ]


def test_every_macro_that_takes_a_date_is_known():
    takes_one = [
        name for name, macro in MACROS.items() if "value" in inspect.signature(macro._function).parameters
    ]
    assert "local_ds" in takes_one
    assert [name for name in takes_one if not OUR_MACRO.fullmatch(name)] == []
