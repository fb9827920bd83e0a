# Targets: gpu (the default), train and cpu. See docs/docker.md.
ARG BASE=python:3.14-slim

FROM $BASE AS python
RUN python3 -m venv /opt/slidescout && install -d -m 1777 /data
# HOME and USER serve a uid that has no account: caches need the one, and torch the other.
ENV PATH=/opt/slidescout/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    HOME=/tmp \
    USER=slidescout \
    LANG=C.UTF-8 \
    PYTHONUNBUFFERED=1 \
    PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    ORT_DISABLE_TELEMETRY=1 \
    HF_HUB_DISABLE_TELEMETRY=1
WORKDIR /data
# Process 1 ignores a signal that it has no handler for, and Python always has one for SIGINT.
STOPSIGNAL SIGINT
ENTRYPOINT ["slidescout"]
CMD ["--help"]

FROM python AS wheel
COPY docker/locks/build.txt /tmp/
RUN pip install --no-deps --requirement /tmp/build.txt
COPY pyproject.toml README.md LICENSE /source/
COPY contracts /source/contracts
COPY core /source/core
COPY plugins /source/plugins
RUN pip wheel --no-deps --no-build-isolation --wheel-dir /wheel /source

FROM python AS cpu
COPY docker/locks/cpu.txt /opt/slidescout/lock.txt
RUN pip install --no-deps --requirement /opt/slidescout/lock.txt
COPY --from=wheel /wheel /wheel
# The CPU wheel has to satisfy slidescout, or installing a plugin would lay the GPU wheel over it.
RUN pip install --no-deps /wheel/*.whl \
    && sed -i 's/^Requires-Dist: onnxruntime-gpu>=/Requires-Dist: onnxruntime>=/' \
        /opt/slidescout/lib/*/site-packages/slidescout-*.dist-info/METADATA \
    && pip check

FROM python AS train
ENV SLIDESCOUT_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY docker/locks/train.txt /opt/slidescout/lock.txt
RUN pip install --no-deps --requirement /opt/slidescout/lock.txt
COPY --from=wheel /wheel /wheel
RUN pip install --no-deps /wheel/*.whl && pip check

FROM python AS gpu
ENV SLIDESCOUT_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY docker/locks/gpu.txt /opt/slidescout/lock.txt
RUN pip install --no-deps --requirement /opt/slidescout/lock.txt
COPY --from=wheel /wheel /wheel
RUN pip install --no-deps /wheel/*.whl && pip check
