# Junction on one machine, with each role in a container of its own. Temporal is its development
# server and Spark runs in one process, so this is for trying out. See docs/deployment.md.
name: junction

x-image: &image
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  volumes:
    - warehouse:/warehouse
  restart: unless-stopped

x-worker: &worker
  <<: *image
  depends_on: [postgres]
  # Longer than JUNCTION_DRAIN_TIME.
  stop_grace_period: 30s

x-settings: &settings
  JUNCTION_POSTGRES_URL: postgresql://junction:${POSTGRES_PASSWORD:?Set it to letters and digits}@postgres:5432/junction
  JUNCTION_WAREHOUSE: /warehouse
  JUNCTION_LOG_FORMAT: json

x-statement-settings: &statement-settings
  <<: *settings
  JUNCTION_TEMPORAL_ADDRESS: temporal:7233
  JUNCTION_SPARK_URL: sc://spark:15002
  JUNCTION_FACE_URL: http://face:8181

services:
  api:
    <<: *worker
    environment:
      <<: *statement-settings
      JUNCTION_ROLES: api
      JUNCTION_TEMPORAL_UI_URL: http://127.0.0.1:8233
      JUNCTION_ADMIN_TOKEN: ${JUNCTION_ADMIN_TOKEN:?Set it to a long random text}
    ports:
      - 127.0.0.1:8080:8080

  sql:
    <<: *worker
    environment:
      <<: *statement-settings
      JUNCTION_ROLES: sql
    ports:
      - 127.0.0.1:10000:10000
    profiles: [sql]

  face:
    <<: *worker
    environment:
      <<: *settings
      JUNCTION_ROLES: face
    ports:
      - 127.0.0.1:8181:8181

  workflows:
    <<: *worker
    environment:
      <<: *statement-settings
      JUNCTION_ROLES: workflows
    deploy:
      replicas: 2

  spark:
    <<: *image
    entrypoint: [/opt/junction/deploy/spark-class]
    command: [org.apache.spark.sql.connect.service.SparkConnectServer]
    environment:
      JAVA_OPTS: -Dspark.master=local[8] -Dspark.sql.shuffle.partitions=8 -Dspark.ui.enabled=false

  temporal:
    image: temporalio/temporal:1.7.0
    command: [server, start-dev, --ip=0.0.0.0, --db-filename=/home/temporal/temporal.db]
    volumes:
      - temporal:/home/temporal
    ports:
      - 127.0.0.1:8233:8233
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: junction
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped

volumes:
  postgres:
  temporal:
  warehouse:
