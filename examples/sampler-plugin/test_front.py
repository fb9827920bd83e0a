from slidescout_front import PLUGIN

from slidescout_contracts.checks import check_sampler


def test_the_sampler_keeps_its_contract():
    check_sampler(PLUGIN)
