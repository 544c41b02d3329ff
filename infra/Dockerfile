# One image for Dataflow's workers and its Flex Template, for the worker pool beside a Flink
# TaskManager, and for the launcher. From the root of the repository:
#   docker build -f infra/Dockerfile -t IMAGE .                          CPU
#   docker build -f infra/Dockerfile -t IMAGE --build-arg TORCH=cuda .   NVIDIA GPUs
ARG TORCH=cpu

FROM apache/beam_python3.14_sdk:2.79.0 AS beam

# Google asks for the newest launcher, which must match the service and not this project.
# hadolint ignore=DL3007
FROM gcr.io/dataflow-templates-base/python314-template-launcher-base:latest AS template

FROM maven:3.10-eclipse-temurin-25 AS job-server
COPY infra/flink/pom.xml /src/infra/flink/
RUN mvn --batch-mode --quiet --file /src/infra/flink/pom.xml dependency:copy-dependencies jar:jar

FROM python:3.14-trixie AS gensim
COPY infra/gensim /src
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheels /src

FROM python:3.14-slim-trixie AS base
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-25-jre-headless \
    && rm -rf /var/lib/apt/lists/*
COPY infra/constraints.txt /opt/unabbr/

FROM base AS torch-cpu
# hadolint ignore=DL3013
RUN pip install --no-cache-dir --no-deps --constraint /opt/unabbr/constraints.txt \
    --index-url https://download.pytorch.org/whl/cpu torch

# The usual torch wheel brings CUDA with it. Dataflow and Kubernetes mount the driver here.
FROM base AS torch-cuda
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64

# hadolint ignore=DL3006
FROM torch-${TORCH}
# hadolint ignore=DL3013
RUN --mount=type=bind,target=/src --mount=type=bind,from=gensim,source=/wheels,target=/wheels \
    pip install --no-cache-dir --constraint /opt/unabbr/constraints.txt "/src[gcp]" /wheels/*.whl
COPY --from=beam /opt/apache/beam /opt/apache/beam
COPY --from=template /opt/google/dataflow/python_template_launcher /opt/google/dataflow/
COPY --from=job-server /src/.cache/flink /opt/unabbr/flink
COPY infra/dataflow/template.py /opt/unabbr/
ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/opt/unabbr/template.py \
    UNABBR_FLINK_JAR=/opt/unabbr/flink/job-server.jar \
    RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
ENTRYPOINT ["/opt/apache/beam/boot"]
