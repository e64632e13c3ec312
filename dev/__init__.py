"""The demo, `make up`, and the local Airflow that the tests and benchmarks use too."""
