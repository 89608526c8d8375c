# Citelode with its own SearXNG and Valkey. See docs/teams.md.
name: citelode

services:
  citelode:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      CITELODE_TOKEN: ${CITELODE_TOKEN:?set it to a long random secret}
      CITELODE_OAUTH_ISSUER: ${CITELODE_OAUTH_ISSUER:-}
      CITELODE_OAUTH_SCOPES: ${CITELODE_OAUTH_SCOPES:-}
      CITELODE_OAUTH_AUDIENCE: ${CITELODE_OAUTH_AUDIENCE:-}
      CITELODE_PUBLIC_URL: ${CITELODE_PUBLIC_URL:-}
      CITELODE_ALLOWED_HOSTS: citelode,${CITELODE_ALLOWED_HOSTS:-}
      CITELODE_ALLOWED_ORIGINS: ${CITELODE_ALLOWED_ORIGINS:-}
      CITELODE_TRUSTED_PROXIES: ${CITELODE_TRUSTED_PROXIES:-}
      CITELODE_CACHE: valkey://valkey:6379/0
      SEARXNG_URL: http://searxng:8080
    ports:
      - 127.0.0.1:8000:8000 # put a proxy that speaks TLS in front before you open it to others
    networks: [default, front-ends]
    depends_on: [searxng, valkey]
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 50s # a call may take 45 s
    restart: unless-stopped

  searxng:
    image: searxng/searxng:latest # its engines break as sites change, so it should be kept new
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?set it to another long random secret}
    volumes:
      - ./searxng/settings.yml:/etc/searxng/settings.yml:ro
    restart: unless-stopped

  valkey:
    image: valkey/valkey:8-alpine
    # Only a cache: nothing is written to disk, and the oldest entries make room.
    command: [valkey-server, --save, "", --appendonly, "no", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    restart: unless-stopped

networks:
  # Open WebUI or LibreChat joins this one, and so reaches neither Valkey nor SearXNG. See docs/front-ends.md.
  front-ends:
    name: citelode
