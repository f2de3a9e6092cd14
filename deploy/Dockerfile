# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/perilune \
    && /opt/perilune/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim-bookworm
# The embedded judge's model is kept under .cache.
RUN useradd --uid 10001 --create-home perilune \
    && install -d -o perilune -g perilune -m 700 /var/lib/perilune /home/perilune/.cache
COPY --from=build /opt/perilune /opt/perilune
ENV PATH=/opt/perilune/bin:$PATH PERILUNE_DATA=/var/lib/perilune PERILUNE_HOST=0.0.0.0
USER 10001
WORKDIR /var/lib/perilune
EXPOSE 8000
ENTRYPOINT ["perilune"]
CMD ["serve"]
