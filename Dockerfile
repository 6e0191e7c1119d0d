# One image for the server and for the agent host. Add your agents and toolchains in an image FROM it.
ARG BASE=node:22-bookworm-slim
FROM ${BASE} AS build
WORKDIR /opt/heddle
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM ${BASE}
RUN apt-get update \
  && apt-get install --yes --no-install-recommends \
    bubblewrap ca-certificates git git-lfs openssh-client procps ripgrep socat tini \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/heddle
COPY --from=build /opt/heddle/package.json ./
COPY --from=build /opt/heddle/node_modules node_modules
COPY --from=build /opt/heddle/dist dist
COPY --from=build /opt/heddle/examples examples
# The agent host runs on a Node that its user cannot read, so that no agent can read or trace the host.
RUN install -m 711 /usr/local/bin/node /opt/heddle/node \
  && ln -s /opt/heddle/dist/bundle/heddle.js /usr/local/bin/heddle \
  && install -d -o node -g node -m 700 /var/lib/heddle
ENV HEDDLE_HOME=/var/lib/heddle HEDDLE_LOG_FORMAT=json
# The base image's `node`, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /home/node
EXPOSE 7433
HEALTHCHECK --interval=10s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.HEDDLE_PORT || 7433}/readyz`).then((r) => process.exit(r.ok ? 0 : 1))"]
# tini collects the processes that agents leave behind.
ENTRYPOINT ["tini", "--", "heddle"]
CMD ["serve", "--host", "0.0.0.0"]
