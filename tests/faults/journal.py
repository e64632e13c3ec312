"""What happened to each DAG, as PostgreSQL saw it. A trigger notes it, so a lost commit leaves no note."""

from itertools import groupby
from math import inf

import sqlalchemy as sa

from tests.faults.ledger import Edit, History, Pause, Run

# The ledger does not read `pending`. It is there to trace a fault.
TRIGGER = """
CREATE TABLE journal (
    id serial, written timestamptz, dag_id text, is_paused bool, description text, is_parse bool,
    pending timestamptz
);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO journal VALUES (
        DEFAULT, clock_timestamp(), NEW.dag_id, NEW.is_paused, NEW.description,
        NEW.last_parsed_time IS DISTINCT FROM OLD.last_parsed_time, NEW.next_dagrun_data_interval_end
    );
    RETURN NULL;
END $$;
CREATE TRIGGER note AFTER INSERT OR UPDATE ON dag FOR EACH ROW EXECUTE FUNCTION note();
"""


def start_journal(db):
    with db.engine.begin() as connection:
        connection.execute(sa.text(TRIGGER))


def history_of(db, dag_id):
    """The DAG's description must be its step in seconds."""
    notes = sorted(db.rows("journal", dag_id=dag_id), key=lambda note: note.id)
    runs = db.runs(dag_id)
    return History(
        edits=[
            Edit(next(same).written.timestamp(), int(step))
            for step, same in groupby(notes, lambda note: note.description)
            if step
        ],
        pauses=list(_pauses(notes)),
        parses=[note.written.timestamp() for note in notes if note.is_parse],
        runs=[
            Run(
                run.data_interval_start.timestamp(),
                run.data_interval_end.timestamp(),
                run.queued_at.timestamp(),
            )
            for run in runs
            if run.run_type == "scheduled"
        ],
        manual_dates={run.logical_date.timestamp() for run in runs if run.run_type == "manual"},
    )


def _pauses(notes):
    stretches = [list(same) for _, same in groupby(notes, lambda note: note.is_paused)]
    ends = [stretch[0].written.timestamp() for stretch in stretches[1:]] + [inf]
    for stretch, ended in zip(stretches, ends, strict=True):
        if stretch[0].is_paused:
            yield Pause(stretch[0].written.timestamp(), ended)
