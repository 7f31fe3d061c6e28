FROM python:3.12-slim AS build
# KenLM compiles from source.
RUN apt-get update && apt-get install --yes --no-install-recommends g++ make
COPY . /source
RUN python -m venv /opt/regen \
 && /opt/regen/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.12-slim
COPY --from=build /opt/regen /opt/regen
RUN useradd --system --create-home --home-dir /data regen
USER regen
ENV PATH=/opt/regen/bin:$PATH REGEN_HOME=/data
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["regen", "serve", "--host", "0.0.0.0"]
