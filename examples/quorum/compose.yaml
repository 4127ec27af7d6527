# A quorum of three on one machine. docs/quorum.md explains it. In this folder:
#
#   export REDIS_PASSWORD=...
#   docker compose up -d
#   docker compose exec one lapse quorum status one:6379
#
# Clients are sent to one:6379, two:6379 and three:6379, so they belong on the same network. The dashboards are at
# http://localhost:8081 to 8083.
x-member: &member
  image: lapse
  pull_policy: never
  depends_on:
    key: {condition: service_completed_successfully}
  environment:
    REDIS_PASSWORD: ${REDIS_PASSWORD:?choose a password}
    REDISCLI_AUTH: ${REDIS_PASSWORD}
    REDIS_ARGS: --quorum-members one:6379 two:6379 three:6379 --quorum-key-file /key/quorum.pem --http-port 8080
  healthcheck:
    test: [CMD, lapse, ping]
    interval: 10s
    start_period: 1m
  restart: unless-stopped
  stop_grace_period: 10m

services:
  # Makes the key that admits the members to each other, once.
  key:
    build: ../..
    image: lapse
    command:
      - sh
      - -c
      - >-
        test -s quorum.pem ||
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 36500 -subj /CN=lapse
        -keyout quorum.pem -out quorum.pem
    volumes: ["key:/data"]

  one:
    <<: *member
    command: [--quorum-address, "one:6379"]
    volumes: ["one:/data", "key:/key:ro"]
    ports: ["127.0.0.1:8081:8080"]

  two:
    <<: *member
    command: [--quorum-address, "two:6379"]
    volumes: ["two:/data", "key:/key:ro"]
    ports: ["127.0.0.1:8082:8080"]

  three:
    <<: *member
    command: [--quorum-address, "three:6379"]
    volumes: ["three:/data", "key:/key:ro"]
    ports: ["127.0.0.1:8083:8080"]

volumes:
  key:
  one:
  two:
  three:
