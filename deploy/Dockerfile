# From the repository's root: docker build -f deploy/Dockerfile -t podium .
ARG BASE=debian:12-slim
FROM $BASE

# The compiler, make and git are for challenges whose cases are built. LANGUAGES adds what entries can be written in.
ARG LANGUAGES="g++ default-jdk-headless golang-go nodejs rustc"
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates gcc git libc6-dev make python3-venv $LANGUAGES \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --create-home --home-dir /var/lib/podium podium
COPY . /tmp/podium
RUN python3 -m venv /opt/podium \
 && /opt/podium/bin/pip install --no-cache-dir --constraint /tmp/podium/requirements.lock '/tmp/podium[environments,ml,scaled]' \
 && rm -rf /tmp/podium

ENV PATH=/opt/podium/bin:$PATH PODIUM_DATA=/var/lib/podium PYTHONUNBUFFERED=1
USER podium
EXPOSE 8000
ENTRYPOINT ["podium"]
CMD ["serve", "--host", "0.0.0.0", "--workers", "0", "--web", "2"]
