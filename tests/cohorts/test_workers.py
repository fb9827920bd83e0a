import random
import signal
import time
from contextlib import ExitStack, nullcontext
from types import SimpleNamespace

import psutil
import pytest

from slidescout.cohorts import hardware, local
from slidescout.cohorts.process import WorkerProcess
from slidescout.cohorts.running import run_cohort
from slidescout.config.run import load_config
from slidescout.models import PluginHost
from tests.support.runs import (
    essence,
    has_ended,
    launch,
    result,
    statuses,
    strip,
    strips,
    wait_until,
)

slow = pytest.mark.slow
TROUBLE = ("--set", "aggregators=[trouble]")


def test_a_crash_and_an_exception_each_cost_one_slide(run, out, tmp_path, trouble):
    finished = run(*strips(tmp_path, ["crash", "well", "raise"]), *TROUBLE, "--workers", 1)
    assert finished.status == 1
    assert statuses(out) == {"crash": "failed", "well": "ok", "raise": "failed"}
    assert "crashed (Segmentation fault" in result(out / "crash")["error"]
    assert "while the aggregator 'trouble' was running" in result(out / "crash")["error"]
    assert "raise.tiff" in result(out / "raise")["error"]


def test_a_workers_full_disk_stops_the_run(run, out, tmp_path, trouble):
    finished = run(*strips(tmp_path, ["well", "full", "hang"]), *TROUBLE, "--workers", 1)
    assert (finished.status, statuses(out)) == (1, {"well": "ok"})
    assert "the disk is full" in finished.err


def test_a_hang_is_stopped_but_a_slide_that_is_only_slow_is_not(run, out, tmp_path, trouble):
    assert run(*strips(tmp_path, ["hang", "slow"]), *TROUBLE, "--workers", 1, "--stall", 3).status
    assert statuses(out) == {"hang": "failed", "slow": "ok"}
    assert "no progress for 3 s" in result(out / "hang")["error"]
    assert has_ended(int(trouble.read_text()))


def test_two_workers_report_progress_and_give_the_results_of_none(run, painted, out, tmp_path):
    slides, advanced = strips(tmp_path, "abc"), []
    run(*slides)
    progress = SimpleNamespace(expect=lambda patches: None, advance=advanced.append)
    config, crew = load_config(None, {"model": painted.model}), local.LocalWorkers(2)
    outcomes = run_cohort(
        slides, config, tmp_path / "two", crew=crew, watch=lambda title: nullcontext(progress)
    )
    assert sum(advanced) == sum(each.patches for each in outcomes) > 0
    assert essence(tmp_path / "two") == essence(out)


def test_a_default_run_starts_one_worker_and_loads_the_model_only_there(
    cli, painted, out, tmp_path, monkeypatch
):
    messages, send = [], WorkerProcess.send
    monkeypatch.setattr(
        WorkerProcess, "send", lambda self, it: messages.append((self.pid, *it)) or send(self, it)
    )
    monkeypatch.setattr(PluginHost, "load_model", None)
    assert cli("run", *strips(tmp_path, "ab"), "--model", painted.model, "--out", out).status == 0
    pids, kinds = zip(*messages, strict=True)
    assert (len(set(pids)), kinds) == (1, ("job", "entry", "entry"))


def test_a_workers_refusal_of_the_model_is_one_line_and_status_2(run, out):
    finished = run("never-opened.svs", "--model", "nowhere", "--workers", 1)
    (line,) = finished.err.splitlines()
    assert (finished.status, out.exists()) == (2, False)
    assert "nowhere: no such model folder" in line


@pytest.mark.parametrize(("visible", "later"), [(None, ["1", "2"]), ("4, 7,GPU-a", ["7", "GPU-a"])])
def test_each_of_three_pretended_gpus_gets_one_worker(monkeypatch, visible, later):
    hired, ready = [], SimpleNamespace(provenance=SimpleNamespace(device="cuda"))

    def hire(job, stall_seconds, environment, *more):
        hired.append(environment)
        return SimpleNamespace(start=lambda: ready, run=lambda *_: None, pin=lambda cores: None)

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setattr(hardware, "_gpu_count", lambda: 3)
    monkeypatch.setattr(local, "Worker", hire)
    crew, entry = local.LocalWorkers(), SimpleNamespace(path=SimpleNamespace(name="a"))
    crew.start(SimpleNamespace(slides=9))
    assert len([*crew.run([entry] * 9, nullcontext)]) == 9
    assert hired == [None, *({"CUDA_VISIBLE_DEVICES": each} for each in later)]


@pytest.mark.parametrize(
    ("stop", "status"),
    [(signal.SIGINT, 130), pytest.param(signal.SIGTERM, 143, marks=slow), (signal.SIGKILL, -9)],
)
def test_a_signal_ends_the_run_and_its_stuck_worker(painted, out, tmp_path, trouble, stop, status):
    slides = strips(tmp_path, ["first", "hang", "last"])
    with launch(*slides, "--model", painted.model, "--out", out, *TROUBLE) as process:
        wait_until(trouble.exists)
        process.send_signal(stop)
        printed, _ = process.communicate(timeout=30)
    assert process.returncode == status
    assert "Traceback" not in printed
    wait_until(lambda: has_ended(int(trouble.read_text())), seconds=30)
    assert stop == signal.SIGKILL or statuses(out) == {"first": "ok"}


@pytest.mark.parametrize("moments", [2, pytest.param(20, marks=slow)])
def test_kill_9_at_random_moments_then_a_rerun_gives_an_undisturbed_run(
    run, painted, out, tmp_path, moments
):
    slides, chance = strips(tmp_path, "abcd"), random.Random(moments)
    run(*slides)
    expected = essence(out)
    for moment in range(moments):
        folder = tmp_path / f"killed-{moment}"
        with launch(*slides, "--model", painted.model, "--out", folder) as process:
            workers = wait_until(psutil.Process(process.pid).children)
            # Moments are counted in files, so that they fall in the run on a machine of any speed.
            files = chance.randrange(len(expected))
            wait_until(lambda: len([*folder.rglob("*")]) > files, pause=0.002)  # noqa: B023
            time.sleep(chance.choice([0, 0, chance.uniform(0, 0.05)]))
            process.kill()
        wait_until(lambda: all(has_ended(each.pid) for each in workers))  # noqa: B023

        left = {name: it for name, it in essence(folder).items() if ".partial-" not in name}
        assert left == {name: expected[name] for name in left}
        assert run(*slides, "--out", folder).status == 0
        assert essence(folder) == expected


@slow
def test_shards_at_the_same_time_leave_a_whole_summary(run, painted, out, tmp_path):
    slides = [strip(tmp_path / f"{number}.tiff", number) for number in range(6)]
    call = [*slides, "--model", painted.model, "--out", tmp_path / "shared"]
    with ExitStack() as stack:
        shards = [stack.enter_context(launch(*call, "--shard", f"{i}/3")) for i in (1, 2, 3)]
        assert [shard.wait() for shard in shards] == [0, 0, 0]
    run(*slides)
    assert essence(tmp_path / "shared") == essence(out)
