# The scaled mode on one machine. docs/scaling.md says what to put into .env, beside this file.
name: podium

x-podium: &podium
  image: podium # only `web` builds it, because parallel builds of one tag fail
  pull_policy: never
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgresql://podium:${POSTGRES_PASSWORD:?}@postgresql/podium
    REDIS_URL: redis://redis
    PODIUM_S3_URL: http://store:8333/podium
    PODIUM_S3_KEY: podium
    PODIUM_S3_SECRET: ${PODIUM_S3_SECRET:?}
    PODIUM_SECRET_KEY: ${PODIUM_SECRET_KEY:?}
    PODIUM_HOSTS: ${PODIUM_HOST:?}
    FORWARDED_ALLOW_IPS: "*" # only the proxy is open to the outside

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${PODIUM_HOST:?} --to web:8000
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]

  web:
    <<: *podium
    build: { context: .., dockerfile: deploy/Dockerfile }
    depends_on:
      postgresql: { condition: service_healthy }
      redis: { condition: service_started }
      bucket: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:8000/healthz')"]
      interval: 10s
      start_period: 2m

  worker:
    <<: *podium
    command: worker --sandbox bubblewrap
    # bubblewrap does not start in a default container. It alone then stands between an entry and this host.
    privileged: true
    user: root
    cgroup: private # the worker sees its own cgroup as the root, and makes each sandbox's cgroup inside it
    stop_grace_period: 11m
    depends_on:
      web: { condition: service_healthy }

  postgresql:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: podium
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [records:/var/lib/postgresql/data]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username podium
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # nothing in it needs keeping

  store:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: server -s3 -dir=/data -ip=store -master.telemetry=false
    environment:
      AWS_ACCESS_KEY_ID: podium
      AWS_SECRET_ACCESS_KEY: ${PODIUM_S3_SECRET:?}
    volumes: [files:/data]

  bucket:
    <<: *podium
    restart: "no"
    entrypoint: [python, -c]
    command:
      - |
        import boto3, botocore.config, os
        until_store_is_up = botocore.config.Config(retries={"mode": "standard", "max_attempts": 20})
        store = boto3.client("s3", endpoint_url="http://store:8333", aws_access_key_id="podium",
                             aws_secret_access_key=os.environ["PODIUM_S3_SECRET"], config=until_store_is_up)
        if not store.list_buckets()["Buckets"]:
            store.create_bucket(Bucket="podium")
    depends_on: [store]

volumes:
  certificates:
  files:
  records:
