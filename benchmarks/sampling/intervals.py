"""Whether `scout`'s intervals and weights mean what they say."""

import numpy as np

from slidescout_contracts import TUMOUR as TUMOUR_ROLE
from tests.support.scenes import TUMOUR

from .layouts import HELD_OUT
from .trials import REGIONS, case, rms, trial


def intervals(trials: int = 200, first_seed: int = HELD_OUT) -> None:
    """Each trial has its own layout and seed. The truth is every tile of the run's own region."""
    rows = {region: [] for region in REGIONS}
    tumour_errors = []
    for seed in range(first_seed, first_seed + trials):
        run = trial(case(seed), "scout", seed=seed)
        seen = run.findings.observations
        estimate = seen.weight[seen.called(TUMOUR_ROLE)].sum()
        tumour_errors.append(
            100 * (estimate - (run.case.calls == TUMOUR).sum()) / seen.weight.sum()
        )
        for region in REGIONS:
            if interval := run.ratio(region)["ci95"]:
                rows[region].append([*interval, run.stroma(region), run.tiled_stroma(region)])

    print("| region | trials | covered | half-width | bias | RMS |")
    for region in REGIONS:
        low, high, estimate, truth = 100 * np.array(rows[region]).T
        covered, error = (low <= truth) & (truth <= high), estimate - truth
        print(
            f"| {region} | {len(truth)} | {covered.mean():.1%} | {np.mean(high - low) / 2:.1f} "
            f"| {_mean(error)} | {rms(error):.1f} |"
        )
    print(f"Weighted share of tumour calls on the whole slide: bias {_mean(tumour_errors)} points")


def _mean(errors: np.ndarray | list[float]) -> str:
    return f"{np.mean(errors):+.2f} ± {np.std(errors) / np.sqrt(len(errors)):.2f}"
