#!/usr/bin/env bash
# Builds and checks the images, with Docker or, given ENGINE=buildah, without a daemon.
#
#   docker/image.sh build gpu|train|cpu [OPTION...]   makes slidescout:TARGET; options go to the engine
#   docker/image.sh check gpu|train|cpu               runs the demo in it, on the CPU
#   docker/image.sh base                              makes a base image where no registry is in reach
#
# BASE names the base image.
set -euo pipefail
shopt -s extglob
cd "$(dirname "$0")/.."

engine=${ENGINE:-docker}
own_base=localhost/slidescout-base
scratch=$(mktemp -d)
container=
trap '[[ -z $container ]] || buildah rm "$container" >/dev/null; rm -rf --one-file-system "$scratch"' EXIT

base() {
    debootstrap --variant=minbase bookworm "$scratch/root" >&2
    rm -rf "$scratch"/root/{var/cache/apt/archives/*.deb,var/lib/apt/lists/*,usr/share/{locale,man}/*}
    if [[ $engine == docker ]]; then
        tar -C "$scratch/root" -c . | docker import - "$own_base" >&2
    else
        container=$(buildah from scratch)
        buildah add --quiet "$container" "$scratch/root" / >&2
        buildah commit --quiet "$container" "$own_base" >&2
    fi
    echo "$own_base"
}

# Lends this host's PIP_* settings, and the files that they name, to the build alone.
lend_pip_settings() {
    local setting variable place
    echo "[global]" >"$scratch/pip.conf"
    for setting in cert index-url extra-index-url find-links default-timeout; do
        variable=PIP_$(tr a-z- A-Z_ <<<"$setting")
        [[ -n ${!variable:-} ]] || continue
        echo "$setting = ${!variable}" >>"$scratch/pip.conf"
    done
    for place in ${PIP_FIND_LINKS:-}; do
        [[ $place != /* || ! -d $place ]] || options+=(--volume "$place:$place:ro")
    done
    if [[ -n ${PIP_CERT:-} ]]; then
        # Not at its own path, where installing the image's certificates would have to replace it.
        sed -i 's|^cert = .*|cert = /run/pip.crt|' "$scratch/pip.conf"
        options+=(--volume "$PIP_CERT:/run/pip.crt:ro")
    fi
    options+=(--volume "$scratch/pip.conf:/etc/pip.conf:ro")
}

build() {
    local options=(--file docker/Dockerfile --target "$1" --tag "slidescout:$1")
    [[ -z ${BASE:-} ]] || options+=(--build-arg "BASE=$BASE")
    if [[ $engine == buildah ]]; then
        options+=(--format docker)
        [[ ${BASE:-} != localhost/* ]] || options+=(--pull-never)
        lend_pip_settings
    fi
    "$engine" build "${options[@]}" "${@:2}" .
}

# As a uid with no account and no home, and with no network.
check() {
    local image=slidescout:$1 options=(--user 54321:54321) demo=(demo --device cpu --out /data/demo)
    if [[ $engine == docker ]]; then
        docker run --rm --network none "${options[@]}" "$image" "${demo[@]}"
    else
        container=$(buildah from --pull-never "$image")
        unshare --net buildah run "${options[@]}" "$container" -- slidescout "${demo[@]}"
    fi
}

case "$engine ${1:-} ${2:-}" in
@(docker|buildah)" "@(build|check)" "@(gpu|train|cpu) | @(docker|buildah)" base ") "$@" ;;
*)
    sed -n '2,8s/^# \?//p' docker/image.sh >&2
    exit 2
    ;;
esac
