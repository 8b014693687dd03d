# The image for server.yaml. From the top of the checkout:
#   docker build -f deploy/kubernetes/Dockerfile -t <your registry>/twin .
FROM docker.io/library/node:22-bookworm
# For toolchains other than Node's.
COPY --from=docker.io/mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/micromamba
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts
USER 1000
