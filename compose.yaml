# Put POSTGRES_PASSWORD, in letters and digits, in a .env file beside this one. See docs/deployment.md.
x-regen: &regen
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgresql://regen:${POSTGRES_PASSWORD:?Set it in .env}@postgresql/regen
    CELERY_BROKER_URL: redis://redis:6379/0
    REGEN_URL: ${REGEN_URL:-}
    REGEN_PROXIES: ${REGEN_PROXIES:-0}
  volumes: ["data:/data"]
  depends_on:
    postgresql: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *regen
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
      start_period: 60s
  worker:
    <<: *regen
    command: ["regen", "worker"]
  postgresql:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: regen
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgresql:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "regen"]
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", ""]
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 5s

volumes:
  data:
  postgresql:
