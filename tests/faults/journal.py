"""What happened to each DAG, as the database saw it. A trigger notes it, so a lost commit leaves no note."""

from itertools import groupby
from math import inf

import sqlalchemy as sa

from tests.faults.ledger import Edit, History, Parse, Pause, Run

# The ledger does not read `pending`. It is there to trace a fault.
_NOTE = """
INSERT INTO journal (written, dag_id, is_paused, description, parsed, pending) VALUES (
    {now}, NEW.dag_id, NEW.is_paused, NEW.description, NEW.last_parsed_time, NEW.next_dagrun_data_interval_end
)"""
_TABLE = """
CREATE TABLE journal (
    id serial, written {time}, dag_id text, is_paused bool, description text, parsed {time}, pending {time}
)"""
STATEMENTS = {
    "postgresql": [
        _TABLE.format(time="timestamptz"),
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        f" {_NOTE.format(now='clock_timestamp()')}; RETURN NULL; END $$",
        "CREATE TRIGGER note AFTER INSERT OR UPDATE ON dag FOR EACH ROW EXECUTE FUNCTION note()",
    ],
    "mysql": [
        _TABLE.format(time="datetime(6)"),
        *(
            f"CREATE TRIGGER on_{change} AFTER {change} ON dag FOR EACH ROW {_NOTE.format(now='sysdate(6)')}"
            for change in ("INSERT", "UPDATE")
        ),
    ],
}


def start_journal(db):
    with db.engine.begin() as connection:
        for statement in STATEMENTS[db.engine.name]:
            connection.execute(sa.text(statement))


def history_of(db, dag_id, has_windows):
    """The DAG's description must be its step in seconds."""
    notes = sorted(db.rows("journal", dag_id=dag_id), key=lambda note: note.id)
    parses = [next(same) for parsed, same in groupby(notes, lambda note: note.parsed) if parsed]
    runs = db.runs(dag_id)
    return History(
        has_windows,
        edits=[
            Edit(next(same).written.timestamp(), int(step))
            for step, same in groupby(notes, lambda note: note.description)
            if step
        ],
        pauses=list(_pauses(notes)),
        paused_parses=[
            Parse(note.parsed.timestamp(), note.written.timestamp()) for note in parses if note.is_paused
        ],
        runs=[_run(run) for run in runs if run.run_type == "scheduled"],
        manual_runs={run.logical_date.timestamp(): _run(run) for run in runs if run.run_type == "manual"},
    )


def _run(row):
    start, end = (int(edge.timestamp()) for edge in (row.data_interval_start, row.data_interval_end))
    return Run(start, end, row.queued_at.timestamp())


def _pauses(notes):
    stretches = [list(same) for _, same in groupby(notes, lambda note: note.is_paused)]
    ends = [stretch[0].written.timestamp() for stretch in stretches[1:]] + [inf]
    for stretch, ended in zip(stretches, ends, strict=True):
        if stretch[0].is_paused:
            yield Pause(stretch[0].written.timestamp(), ended)
