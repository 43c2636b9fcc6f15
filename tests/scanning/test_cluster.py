"""A real Dask scheduler with two worker processes, and an S3-compatible server, on loopback."""

import json
import os
import signal
import socket
import sqlite3

import distributed
import fsspec
import pytest
from moto.server import ThreadedMotoServer

import provenance
from provenance import cache_limit
from provenance.scanning.cluster import Cluster
from tests.samples import FERRY, ITEMS, KILN, PROSE, flow, hits_in, scan_path, write_jsonl


@pytest.fixture(scope="module")
def s3_settings():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (settings | {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}).items():
            patch.setenv(name, value)
        yield
    server.stop()


@pytest.fixture(scope="module")
def cluster(s3_settings, tmp_path_factory):
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "env": {"FLOW_HOME": str(tmp_path_factory.mktemp("workers"))},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as started:
        yield started


@pytest.fixture
def data(tmp_path):
    for number in range(8):
        write_jsonl(tmp_path / "data" / f"{number}.jsonl", [PROSE * number] * 300 + [[FERRY, KILN][number % 2]])
    return tmp_path / "data"


def fresh_scan(tmp_path, data, **options):
    cache_limit.clear()
    report, hits = scan_path(tmp_path, data, **options)
    return report.model_dump(exclude={"run"}), hits


def test_hits_are_identical_on_one_thread_many_threads_and_dask(tmp_path, data, cluster):
    alone = fresh_scan(tmp_path, data, workers=1)
    assert len(alone[1]) == 8
    assert fresh_scan(tmp_path, data, workers=5) == alone
    with distributed.Client(cluster, set_as_default=False) as client, distributed.get_task_stream(client) as stream:
        assert fresh_scan(tmp_path, data, dask=cluster.scheduler_address) == alone
    assert sum("scan_shard" in str(task["key"]) for task in stream.data) == 8


def test_killing_a_worker_loses_nothing(tmp_path, data, cluster, monkeypatch):
    expected, submit, calls = fresh_scan(tmp_path, data), Cluster.submit, iter(range(99))
    victim = next(iter(cluster.workers.values())).pid

    def kill_at_the_third(self, run, shard):
        future = submit(self, run, shard)
        if next(calls) == 2:
            os.kill(victim, signal.SIGKILL)
        return future

    monkeypatch.setattr(Cluster, "submit", kill_at_the_third)
    assert fresh_scan(tmp_path, data, dask=cluster.scheduler_address) == expected
    assert victim not in [worker.pid for worker in cluster.workers.values()]


def test_inputs_and_outputs_can_be_on_s3(tmp_path, data, cluster):
    s3, quiz = fsspec.filesystem("s3", skip_instance_cache=True), write_jsonl(tmp_path / "quiz.jsonl", ITEMS)
    s3.mkdir("corpora")
    s3.put(str(data), "corpora/web", recursive=True)
    report = provenance.decontaminate(
        "s3://corpora/web", against=quiz, out="s3://corpora/out", dask=cluster.scheduler_address
    )
    s3.invalidate_cache()
    assert (report.outcome, report.cleaning.removed) == ("pass", 8)
    assert json.loads(s3.cat("corpora/out/report.json"))["cleaning"]["kept"] == 2400
    assert s3.cat("corpora/out/clean/3.jsonl") == b"".join(
        (data / "3.jsonl").read_bytes().splitlines(keepends=True)[:-1]
    )
    assert provenance.scan("s3://corpora/out/clean/*.jsonl", against=quiz).outcome == "pass"
    with pytest.raises(provenance.InputError, match="holds an input"):
        provenance.decontaminate("s3://corpora/out/clean", against=quiz, out="s3://corpora/out")


def test_in_a_flow_run_on_a_local_cluster_each_shard_is_a_prefect_task(tmp_path, data, flow_home):
    expected = fresh_scan(tmp_path, data)[1]
    cache_limit.clear()
    result = flow(
        "run", "scan", data, "--against", tmp_path / "quiz.jsonl", "--dask", "local", "--out", tmp_path / "dask", "-q"
    )
    assert (result.returncode, result.stderr, hits_in(tmp_path / "dask")) == (1, "", expected)
    with sqlite3.connect(flow_home / "prefect" / "prefect.db") as database:
        assert database.execute("select count(*) from task_run where name like 'scan-shard%'").fetchone() == (8,)


def test_a_scheduler_that_is_not_there_is_named(tmp_path, data, monkeypatch):
    monkeypatch.setattr("provenance.scanning.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(provenance.AssayError, match="Dask cluster"):
            scan_path(tmp_path, data, dask=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
