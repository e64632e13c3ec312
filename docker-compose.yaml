# Airflow on PostgreSQL with this package and dags/, for development and tests.
#
#   docker compose up --build --wait                                 then open http://127.0.0.1:8080
#   docker compose exec api-server cat /opt/airflow/passwords.json   the login
#   docker compose down --volumes
#
# Passwords and keys are made at the first start, and stay in a volume.

x-airflow: &airflow
  build:
    context: .
    dockerfile_inline: |
      FROM apache/airflow:3.4.1
      COPY --chown=airflow:root pyproject.toml README.md /tmp/wallclock/
      COPY --chown=airflow:root airflow_plugin /tmp/wallclock/airflow_plugin
      RUN pip install --no-cache-dir /tmp/wallclock
  environment:
    AIRFLOW__API__BASE_URL: http://127.0.0.1:${PORT:-8080}
    AIRFLOW__API__SECRET_KEY_CMD: cat /secrets/api
    AIRFLOW__API_AUTH__JWT_SECRET_CMD: cat /secrets/jwt
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__EXECUTOR: LocalExecutor
    AIRFLOW__CORE__FERNET_KEY_CMD: cat /secrets/fernet
    AIRFLOW__CORE__LOAD_EXAMPLES: "False"
    AIRFLOW__CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL: "0"
    AIRFLOW__CORE__PARALLELISM: "4"
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /opt/airflow/passwords.json
    AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL: ${PARSE_SECONDS:-30}
    AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL: ${PARSE_SECONDS:-30}
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_CMD: cat /secrets/database-url
    AIRFLOW__SCHEDULER__ORPHANED_TASKS_CHECK_INTERVAL: "5"
  volumes:
    - ${DAGS_FOLDER:-./dags}:/opt/airflow/dags:ro
    - logs:/opt/airflow/logs
    - secrets:/secrets:ro
  depends_on:
    migrate:
      condition: service_completed_successfully

x-postgres-image: &postgres-image postgres:16

services:
  secrets:
    image: *postgres-image
    working_dir: /secrets
    volumes:
      - secrets:/secrets
    entrypoint:
      - sh
      - -ec
      - |
        test -s database-url && exit
        for name in api jwt postgres; do od -An -N48 -tx1 /dev/urandom | tr -d ' \n' > $$name; done
        head -c32 /dev/urandom | base64 | tr '+/' '-_' | tr -d '\n' > fernet
        printf %s "postgresql+psycopg2://airflow:$$(cat postgres)@postgres/airflow" > database-url

  postgres:
    image: *postgres-image
    environment:
      POSTGRES_PASSWORD_FILE: /secrets/postgres
      POSTGRES_USER: airflow
    ports:
      - 127.0.0.1::5432 # any free port; the end-to-end tests read runs through it
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/secrets:ro
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, airflow]
      interval: 2s
      retries: 60
    depends_on:
      secrets:
        condition: service_completed_successfully

  migrate:
    <<: *airflow
    command: db migrate
    depends_on:
      postgres:
        condition: service_healthy

  api-server:
    <<: *airflow
    command: api-server
    ports:
      - 127.0.0.1:${PORT:-8080}:8080
    healthcheck:
      test: [CMD, curl, --fail, "http://127.0.0.1:8080/api/v2/version"]
      interval: 3s
      retries: 100

  dag-processor:
    <<: *airflow
    command: dag-processor

  scheduler:
    <<: *airflow
    command: scheduler
    depends_on:
      api-server:
        condition: service_healthy

  triggerer:
    <<: *airflow
    command: triggerer

volumes:
  database:
  logs:
  secrets:
