# SLIDES=/my/slides RESULTS=/my/results RUN_AS=$(id -u):$(id -g) \
#     docker compose -f docker/compose.yaml run --rm gpu
name: slidescout

x-common: &common
  user: ${RUN_AS:?set it to your uid:gid}
  network_mode: none
  read_only: true
  tmpfs: [/tmp]
  volumes:
    - type: bind
      source: ${SLIDES:?set it to the full path of the slides}
      target: /slides
      read_only: true
    - type: bind
      source: ${RESULTS:?set it to the full path of an existing folder}
      target: /results
  command: [run, /slides, --out, /results]

x-gpus: &gpus
  resources:
    reservations:
      devices:
        - {driver: nvidia, count: all, capabilities: [gpu]}

services:
  gpu:
    <<: *common
    image: slidescout:gpu
    build: {context: .., dockerfile: docker/Dockerfile, target: gpu}
    deploy: *gpus

  train:
    <<: *common
    profiles: [train]
    image: slidescout:train
    build: {context: .., dockerfile: docker/Dockerfile, target: train}
    deploy: *gpus
    command: [train, --help]

  cpu:
    <<: *common
    profiles: [cpu]
    image: slidescout:cpu
    build: {context: .., dockerfile: docker/Dockerfile, target: cpu}
