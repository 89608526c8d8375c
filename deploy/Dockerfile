# Build from the project's root: docker build -f deploy/Dockerfile -t citelode .
FROM python:3.13-slim AS build
WORKDIR /build
COPY pyproject.toml README.md LICENSE ./
COPY src src
# uv reads the pins in pyproject.toml.
RUN pip install --no-cache-dir 'uv>=0.14,<0.15' \
    && uv venv /opt/citelode \
    && uv pip install --no-cache --python /opt/citelode '.[office,valkey]'
# Fetch and convert every model now, since the image is read-only, and fail the build if one does not load.
RUN CITELODE_MODEL_DIR=/opt/citelode/models /opt/citelode/bin/python -m citelode.inference.prefetch \
    && chmod -R a+rX /opt/citelode/models

FROM python:3.13-slim
RUN useradd --system --uid 10001 --create-home citelode
COPY --from=build /opt/citelode /opt/citelode
ENV PATH=/opt/citelode/bin:$PATH \
    CITELODE_MODEL_DIR=/opt/citelode/models \
    CITELODE_CACHE=memory
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["citelode"]
CMD ["serve", "--http", "--host", "0.0.0.0", "--port", "8000"]
