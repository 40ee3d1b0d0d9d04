# The one image of butler-controller, butler-bootstrap, butler-provider and butler-console. It is for linux/amd64.
ARG NODE_IMAGE=docker.io/library/node:22-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /opt/butler
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.js && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM ${NODE_IMAGE} AS talosctl
ARG TALOS_RELEASE=https://github.com/siderolabs/talos/releases/download/v1.12.6
ARG TALOSCTL_SHA256=4c41a3b10b075292e64b182283d558e9d8e935f43239de1ed4e4b14359593efb
WORKDIR /talos
ADD ${TALOS_RELEASE}/talosctl-linux-amd64 ./
RUN echo "${TALOSCTL_SHA256}  talosctl-linux-amd64" | sha256sum --check --strict

FROM ${NODE_IMAGE}
# The console clones the fleet, and tini reaps what git and talosctl leave behind.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=talosctl --chmod=755 /talos/talosctl-linux-amd64 /usr/local/bin/talosctl
WORKDIR /opt/butler
COPY --from=build /opt/butler/package.json ./
COPY --from=build /opt/butler/node_modules node_modules
COPY --from=build /opt/butler/dist dist
RUN node --print 'Object.entries(require("./package.json").bin).map((each) => each.join(" ")).join("\n")' >/tmp/bin \
  && while read -r name path; do ln -s "/opt/butler/$path" "/usr/local/bin/$name"; done </tmp/bin \
  && rm /tmp/bin

# Pods have a read-only root, and a volume at /tmp.
ENV HOME=/tmp NODE_ENV=production
WORKDIR /tmp
USER 1000:1000
EXPOSE 8080
ENTRYPOINT ["tini", "--"]
CMD ["butler-controller", "--listen", ":8080"]
