"""A real Dask scheduler and two worker processes, all on 127.0.0.1."""

import socket
import threading

import psutil
import pytest

from slidescout.cohorts import cluster as crew
from tests.support.runs import essence, has_ended, strips, wait_until

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(trouble):
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as started:
        yield started


@pytest.mark.parametrize("killed", [pytest.param(False, marks=pytest.mark.slow), True])
def test_a_cluster_gives_the_results_of_a_local_run(
    cli, run, cluster, painted, out, tmp_path, trouble, killed
):
    def kill_the_dask_worker_that_hangs():
        wait_until(trouble.exists)
        psutil.Process(int(trouble.read_text())).parent().kill()

    call = [*strips(tmp_path, ["a", "hang-once", "b", "c"]), "--set", "aggregators.trouble=on"]
    if killed:
        threading.Thread(target=kill_the_dask_worker_that_hangs, daemon=True).start()
    else:
        trouble.touch()
    remote = ["--out", tmp_path / "remote", "--scheduler", cluster.scheduler_address]
    assert cli("run", *call, "--model", painted.model, *remote).status == 0
    assert not killed or has_ended(int(trouble.read_text()))
    run(*call)
    assert essence(tmp_path / "remote") == essence(out)

    ours = psutil.Process()
    family = [each for each in ours.children(recursive=True) if not has_ended(each.pid)]
    assert not [each for each in family if "slidescout.cohorts.child" in each.cmdline()]
    sockets = [each for process in (ours, *family) for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_an_address_with_no_scheduler_is_a_wrong_call(cli, painted, out, monkeypatch):
    monkeypatch.setattr(crew, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        finished = cli("run", painted.slide, "--out", out, "--scheduler", address)
    assert finished.status == 2
    assert "no Dask scheduler answers" in finished.err
