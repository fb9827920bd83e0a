#!/usr/bin/env bash
# Builds and checks the images, with Docker or, given ENGINE=buildah, without a daemon.
#
#   docker/image.sh build gpu|train|cpu [OPTION...]   makes slidescout:TARGET; options go to the engine
#   docker/image.sh check gpu|train|cpu               runs the demo and a read-only slide in it, on the CPU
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

# Debian, and a copy of this host's Python, which has to be one that can be moved (conda's or uv's).
base() {
    local root=$scratch/root python
    python=$("${PYTHON:-python$(<.python-version)}" -c 'import sys; print(sys.base_prefix)')
    debootstrap --variant=minbase --include=ca-certificates trixie "$root" >&2
    rm -rf "$root"/{var/cache/apt/archives/*.deb,var/lib/apt/lists/*,usr/share/{doc,locale,man}/*}
    cp -a "$python/." "$root/usr/local"
    if [[ $engine == docker ]]; then
        tar -C "$root" -c . | docker import - "$own_base" >&2
    else
        container=$(buildah from scratch)
        buildah add --quiet "$container" "$root" / >&2
        buildah commit --quiet "$container" "$own_base" >&2
    fi
    echo "$own_base"
}

build() {
    local options=(--file docker/Dockerfile --target "$1" --tag "slidescout:$1")
    [[ -z ${BASE:-} ]] || options+=(--build-arg "BASE=$BASE")
    if [[ $engine == buildah ]]; then
        options+=(--format docker)
        [[ ${BASE:-} != localhost/* ]] || options+=(--pull-never)
        # For a host behind a proxy. Mounts serve the build alone, and stay out of the image.
        if [[ -n ${PIP_CERT:-} ]]; then
            printf '[global]\ncert = /run/pip.crt\n' >"$scratch/pip.conf"
            options+=(--volume "$PIP_CERT:/run/pip.crt:ro" --volume "$scratch/pip.conf:/etc/pip.conf:ro")
        fi
    fi
    "$engine" build "${options[@]}" "${@:2}" .
}

check() {
    image=slidescout:$1
    [[ $engine == docker ]] || container=$(buildah from --pull-never "$image")
    install -d -m 777 "$scratch"/{slides,results}
    inside rw demo --device cpu --out /slides
    inside ro run /slides/synthetic-demo.tiff --device cpu --seed 1 --out /results
    test -s "$scratch/results/synthetic-demo/report.html"
    # Only their owner, or root, can remove the results.
    program=find inside rw /slides /results -mindepth 1 -delete
}

# Runs slidescout as a uid with no account and no home, and with no network.
inside() {
    local options=(--user 54321:54321 -v "$scratch/slides:/slides:$1" -v "$scratch/results:/results")
    if [[ $engine == docker ]]; then
        docker run --rm --network none --read-only --tmpfs /tmp "${options[@]}" \
            --entrypoint "${program:-slidescout}" "$image" "${@:2}"
    else
        unshare --net buildah run "${options[@]}" "$container" -- "${program:-slidescout}" "${@:2}"
    fi
}

case "$engine ${1:-} ${2:-}" in
@(docker|buildah)" "@(build|check)" "@(gpu|train|cpu) | @(docker|buildah)" base ") "$@" ;;
*)
    sed -n '2,8s/^# \?//p' docker/image.sh >&2
    exit 2
    ;;
esac
