# One machine, behind TLS. Copy settings.env to .env and fill it in. See docs/deploying.md.
name: perilune

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-perilune: &perilune
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    DATABASE_URL: postgresql://perilune:${POSTGRES_PASSWORD:?Set it in .env}@postgres/perilune
    CELERY_BROKER_URL: redis://redis:6379/0
    PERILUNE_TRUSTED_PROXIES: 172.30.17.2
  volumes:
    - data:/var/lib/perilune
    - models:/home/perilune/.cache
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  networks: [back]
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  migrate:
    <<: *perilune
    command: [migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *perilune
    command: [web, --processes, "2"]
    networks: [front, back]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 15s
      start_period: 30s

  worker:
    <<: *perilune
    command: [worker]

  sweep:
    <<: *perilune
    command: [sweep]

  postgres:
    <<: *service
    image: postgres:15
    # Each web process, worker and sweep may hold 16.
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: perilune
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    shm_size: 256mb
    networks: [back]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, perilune]
      interval: 5s
      start_period: 60s

  redis:
    <<: *service
    image: redis:7
    # It only wakes workers and counts rates, so it keeps nothing.
    command: [redis-server, --save, ""]
    networks: [back]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  proxy:
    <<: *service
    image: caddy:2
    environment:
      PERILUNE_URL: ${PERILUNE_URL:?Set it in .env}
      UPSTREAM: web:8000
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks:
      front:
        ipv4_address: 172.30.17.2

networks:
  back:
  front:
    ipam:
      config:
        # Other containers draw from the upper half, so none can take the proxy's address.
        - subnet: 172.30.17.0/24
          ip_range: 172.30.17.128/25

volumes:
  certificates:
  data:
  database:
  models:
