# From the project's root: docker build --file infra/image/Dockerfile --tag ratchet .
# A base needs Node 20.3 or later, sh and glibc: Temporal's native library doesn't load on Alpine.
ARG BASE=node:22-bookworm-slim
# This one needs npm too.
ARG BUILD_BASE=$BASE

FROM $BUILD_BASE AS build
ARG NPM_CONFIG_REGISTRY
WORKDIR /opt/ratchet
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# Temporal ships its library for five platforms. This also writes Node's root certificates out for that library,
# which looks for them in a file that slim bases lack.
RUN npm run build \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && find node_modules/@temporalio/core-bridge/releases -mindepth 1 -maxdepth 1 \
    ! -name "$(uname -m)-unknown-linux-gnu" -exec rm -r {} + \
  && node -p 'tls.rootCertificates.join("\n")' >roots.pem \
  && mkdir bin /opt/release \
  && ln -s ../dist/cli/main.js bin/ratchet \
  && mv bin dist examples node_modules python LICENSE package.json *.schema.json roots.pem /opt/release \
  && chmod -R a+rX /opt/release

FROM $BASE
COPY --from=build /opt/release /opt/ratchet
# Everything that it writes is under /tmp, so the root can be read-only.
ENV PATH=/opt/ratchet/bin:$PATH \
  NODE_ENV=production \
  SSL_CERT_FILE=/opt/ratchet/roots.pem \
  HOME=/tmp \
  RATCHET_HOME=/tmp/ratchet/home \
  RATCHET_CACHE=/tmp/ratchet/cache
USER 10001:10001
WORKDIR /tmp
ENTRYPOINT ["ratchet"]
CMD ["--help"]
