"""The timeline as a page: served inside Airflow's UI, or written to one HTML file."""
