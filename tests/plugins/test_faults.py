"""A faulty plugin is named in one line, and only by the runs that use it."""

import pytest

from slidescout.engine.looking import Microscope
from slidescout_contracts.hosting.survey import Survey

OFFERS = """
import slidescout_contracts as sc

class Idle(sc.Sampler):
    def propose(self, scene, seen, rng):
        return None

@sc.hookimpl
def {hook}():
    return [sc.Plugin({name!r}, sc.Options, lambda options: Idle(), contract={contract})]
"""


def offers(name="idle", contract=1, hook="register_samplers"):
    return OFFERS.format(name=name, contract=contract, hook=hook)


@pytest.fixture
def faulty(install, monkeypatch):
    install("faulty", "from tests.plugins.faulty import *")
    monkeypatch.setattr(Survey, "max_rounds", 50)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import absent_library", "No module named 'absent_library'"),
        ("def oops(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("", "no function marked @hookimpl"),
        (offers(hook="register_sampler"), "the hooks are register_samplers"),
        (offers(name="../idle"), "not one of letters"),
        (offers(contract=2), "targets contract 2, and this slidescout has 1"),
    ],
)
def test_a_plugin_that_cannot_load_stops_only_the_runs_that_use_it(
    cli, run, install, source, words
):
    install("outsider", source)
    refused, listed, other = run("--sampler", "idle"), cli("plugins"), run()
    for finished in (refused, listed):
        (line,) = finished.err.splitlines()
        assert "outsider" in line
        assert words in line
    assert (refused.status, listed.status, other.status, other.err) == (2, 0, 0, "")


def test_a_built_in_keeps_its_name_and_the_user_is_told(run, install, caplog):
    install("outsider", offers(name="grid"))
    assert "a: 72 patches" in run().out
    (warning,) = caplog.messages
    assert "'grid' from outsider (outsider) is ignored" in warning


def test_two_outsiders_of_one_name_are_both_named(run, install):
    install("first", offers()), install("second", offers())
    refused = run("--sampler", "idle")
    assert (refused.status, run().status) == (2, 0)
    assert "'idle' from first (first) and second (second) cannot be used" in refused.err


@pytest.mark.parametrize(
    ("kind", "name", "status", "words"),
    [
        ("sampler", "OffTheSlide", 1, "proposed a patch whose centre is off the slide"),
        ("sampler", "NanPlaces", 1, "proposed float64 [1, 2], not integer corners"),
        ("sampler", "NanWeights", 1, "did not give 72 weights that are finite"),
        ("sampler", "BareArray", 1, "gave ndarray in place of Proposal"),
        ("sampler", "EndlessRounds", 1, "did not stop after 50 rounds"),
        ("sampler", "Exits", 1, "failed (SystemExit"),
        ("sampler", "NoSampler", 2, "made a NoSampler with no"),
        ("classifier", "NanProbabilities", 1, "gave NaN"),
        ("classifier", "Logits", 1, "gave rows that are not probabilities"),
        ("aggregator", "NanValue", 1, "gave NaN for values.ratio.mean"),
        ("aggregator", "ArrayValue", 1, "gave numpy.ndarray for values.calls"),
        ("aggregator", "EndlessAsking", 1, "did not stop after 50 rounds"),
    ],
)
def test_a_plugin_that_breaks_its_contract_is_named(run, faulty, kind, name, status, words):
    setting = f"aggregators.{name}=on" if kind == "aggregator" else f"{kind}.name={name}"
    finished = run("--set", setting)
    (line,) = finished.err.splitlines()
    assert f"The {kind} '{name}' {words}" in line
    assert finished.status == status


def test_a_plugin_that_never_returns_is_stopped_and_named(run, faulty):
    finished = run("--sampler", "Stuck", "--workers", 1, "--stall", 2)
    assert finished.status == 1
    assert "stopped while the sampler 'Stuck' was running" in finished.err


def test_a_fault_in_reading_is_not_blamed_on_the_sampler(run, monkeypatch):
    monkeypatch.setattr(Microscope, "__call__", lambda self, xy: 1 / 0)
    assert "The slide reader failed (ZeroDivisionError" in run().err
