"""When a schedule or a DAG will run, and on what data."""
