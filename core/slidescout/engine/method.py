"""A sampler and aggregators that have been checked to fit together, and their run on one scene."""

from collections.abc import Mapping

import numpy as np

from slidescout_contracts import (
    Aggregator,
    ConfigError,
    Host,
    ModelCard,
    Needs,
    Sampler,
    Scene,
    Setup,
)
from slidescout_contracts.hosting.blame import blamed_on
from slidescout_contracts.hosting.findings import Findings
from slidescout_contracts.hosting.survey import Look, Survey

from ..config.run import RunConfig


class Method:
    def __init__(self, config: RunConfig, host: Host) -> None:
        self._config = config
        self._host = host
        sampler = self._new_sampler()
        self._aggregators: Mapping[str, Aggregator] = {
            name: host.create("aggregator", name, options)
            for name, options in config.aggregators.items()
        }
        self._needs = {f"sampler '{config.sampler.name}'": sampler.needs}
        self._needs |= {
            f"aggregator '{name}'": one.needs for name, one in self._aggregators.items()
        }

        order = list(self._aggregators)
        for position, (who, needs) in enumerate(self._needs.items()):
            self._require(who, needs, order[: max(position - 1, 0)], sampler)

    @property
    def needs_annotations(self) -> bool:
        return any(needs.annotations for needs in self._needs.values())

    def require_roles(self, card: ModelCard) -> None:
        for who, needs in self._needs.items():
            if missing := [role for role in needs.roles if role not in card.roles]:
                raise ConfigError(
                    f"The {who} needs the role '{missing[0]}', which {self._config.model} lacks. "
                    "Add it to 'roles' in card.json, or do without that plugin "
                    "(--set aggregators.NAME=off, --sampler NAME)."
                )

    def prepare(self, setup: Setup) -> None:
        for key, aggregator in self._aggregators.items():
            with blamed_on(f"aggregator '{key}'"):
                aggregator.prepare(setup)

    def apply(self, name: str, scene: Scene, card: ModelCard, look: Look) -> Findings:
        # Two streams, so that aggregators draw the same whatever the sampler has drawn.
        sampling, aggregating = np.random.default_rng(self._config.seed).spawn(2)
        # Or a fault in reading would be blamed on the plugin that asked for the patches.
        survey = Survey(scene, card.classes, card.roles, blamed_on("slide reader")(look))
        sampler = self._new_sampler()
        is_sparse = not sampler.covers_every_tile
        findings = Findings(name, card, survey, aggregating, self._host, is_sparse)
        with blamed_on(f"sampler '{self._config.sampler.name}'"):
            survey.follow(sampler, sampling)
        for key, aggregator in self._aggregators.items():
            findings.add(key, aggregator)
        return findings

    def _new_sampler(self) -> Sampler:
        return self._host.create("sampler", self._config.sampler.name, self._config.sampler.options)

    def _require(self, who: str, needs: Needs, earlier: list[str], sampler: Sampler) -> None:
        if missing := [name for name in needs.results if name not in earlier]:
            raise ConfigError(f"The {who} needs '{missing[0]}'. List it earlier in 'aggregators'.")
        if needs.annotations and self._config.annotations is None:
            raise ConfigError(f"The {who} needs annotations. Name them with --annotations.")
        if needs.every_tile and not sampler.covers_every_tile:
            raise ConfigError(
                f"The {who} needs every tile, and the sampler '{self._config.sampler.name}' "
                "leaves gaps. Use a tile-by-tile sampler."
            )
