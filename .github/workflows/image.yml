# Publishes Butler's image for each release tag: to this repository's own package on ghcr.io, or to the variable
# BUTLER_IMAGE with the secrets REGISTRY_USERNAME and REGISTRY_PASSWORD.
name: image

on:
  push:
    tags: ['v*']

permissions:
  contents: read
  packages: write

jobs:
  publish:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      WANTED: ${{ vars.BUTLER_IMAGE || format('ghcr.io/{0}', github.repository) }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Name the image after the release
        run: |
          version=$(jq --raw-output .version package.json)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::the tag is $GITHUB_REF_NAME, but package.json says $version"
            exit 1
          fi
          echo "IMAGE=${WANTED,,}:$version" >>"$GITHUB_ENV"

      - name: Build it
        run: |
          docker build --platform=linux/amd64 --tag="$IMAGE" \
            --label="org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label="org.opencontainers.image.revision=$GITHUB_SHA" .

      - name: Start each program as a pod would
        run: |
          start() { docker run --rm --read-only --tmpfs=/tmp --cap-drop=ALL --network=none "$IMAGE" "$@"; }
          for program in controller bootstrap provider console; do start "butler-$program" --help; done
          start git --version
          start talosctl version --client

      - name: Push it
        env:
          USERNAME: ${{ vars.BUTLER_IMAGE && secrets.REGISTRY_USERNAME || github.actor }}
          OWN_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
          TOKEN: ${{ github.token }}
        run: |
          registry=${IMAGE%%/*}
          # GitHub's token goes to no other registry.
          if [ "$registry" = ghcr.io ]; then password=${OWN_PASSWORD:-$TOKEN}; else password=$OWN_PASSWORD; fi
          docker login --username="$USERNAME" --password-stdin "$registry" <<<"$password"
          docker push "$IMAGE"
