FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn --batch-mode --no-transfer-progress -Dquick -Dmaven.test.skip -Parchives --projects cli --also-make package \
    && mkdir /opt/lapse \
    && tar -xzf cli/target/lapse-*.tar.gz -C /opt/lapse --strip-components 1

# Not Alpine: the native library of epoll is built for glibc.
FROM eclipse-temurin:17-jre
COPY --from=build /opt/lapse /opt/lapse
COPY packaging/entrypoint /usr/local/bin/entrypoint
# The first run records the class-data archive beside the jar, so every container starts quickly.
RUN for name in lapse redis-server valkey-server; do ln -s /opt/lapse/bin/lapse /usr/local/bin/$name; done \
    && lapse --version \
    && useradd --system --user-group --uid 10001 lapse \
    && install -d -o lapse -g lapse /data
USER lapse
WORKDIR /data
VOLUME /data
EXPOSE 6379
# Protected mode turns other machines away, the host included, until there is a password.
ENV LAPSE_BIND="* -::*"
ENTRYPOINT ["entrypoint"]
CMD ["redis-server"]
