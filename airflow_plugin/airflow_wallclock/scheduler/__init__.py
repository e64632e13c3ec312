"""What Airflow's scheduler holds when it asks the timetable, and what it gets back."""
