"""Reading any DAG: its timetable, its declared times, its templates and its file."""
