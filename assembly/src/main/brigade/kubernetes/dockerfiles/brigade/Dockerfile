# From the root of the distribution:
#   docker build --tag brigade --file kubernetes/dockerfiles/brigade/Dockerfile .
# The base is a Debian or Ubuntu image with Java 17 or 21.
ARG BASE_IMAGE=eclipse-temurin:17-jre-jammy
FROM ${BASE_IMAGE}

RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      krb5-user libnss-wrapper procps python3 tini \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --system --gid 185 spark \
 && useradd --system --uid 185 --gid spark --home-dir /opt/spark/work-dir spark \
 && install --directory --owner spark --group root --mode 775 /opt/spark/work-dir /opt/spark/logs /opt/spark/work

# conf/ stays out: in a distribution made from an installed Spark it can hold passwords.
COPY jars /opt/spark/jars
COPY bin /opt/spark/bin
COPY sbin /opt/spark/sbin
COPY python /opt/spark/python
COPY licenses /opt/spark/licenses
COPY LICENSE NOTICE RELEASE /opt/spark/
COPY kubernetes/dockerfiles/brigade/entrypoint.sh kubernetes/dockerfiles/brigade/decom.sh /opt/

ENV SPARK_HOME=/opt/spark
WORKDIR /opt/spark/work-dir
USER 185
ENTRYPOINT ["/opt/entrypoint.sh"]
