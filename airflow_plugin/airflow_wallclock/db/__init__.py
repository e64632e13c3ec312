"""Every query of Airflow's metadata database."""
