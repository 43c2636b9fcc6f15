"""The release's watch file and histories carry on where they stopped."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.release.stored import VERSION_1, differences, read_json, released
from tests.release.surface import key_paths


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.alerts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def alerts(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Receiver) as server:
        server.alerts = []
        monkeypatch.setenv("ALERTS", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.alerts
        server.shutdown()


@pytest.fixture
def serve(stored, alerts, command):
    key = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (stored / "signer.pem").write_bytes(key)

    def once():
        result = command("serve watch.yaml --once --direct --json")
        assert result.status == 1, result.err
        return json.loads(result.out)

    return once


def stored_changes(job):
    [path] = VERSION_1.glob(f"watched/{job}/*/changes.json")
    return read_json(path)


def test_nothing_known_is_new_and_only_the_undelivered_alert_is_sent(stored, serve, alerts):
    jobs = {job["job"]: job for job in serve()["jobs"]}
    # The data of `archive` is absent, so that its `dask` is read and no cluster starts.
    outcomes = {"web": "fail", "audit": "fail", "tidy": "pass", "archive": "broken"}
    assert {name: job["outcome"] for name, job in jobs.items()} == outcomes
    for name in ("web", "audit"):
        changes = jobs[name]["changes"]
        assert (jobs[name]["errors"], changes["history_problem"]) == ([], None)
        assert changes["previous_run"] == stored_changes(name)["run"]
        assert [changes[key]["total"] for key in ("new_hits", "gone_hits", "unseen_hits")] == [0, 0, 0]
        assert changes["new_findings"] == changes["resolved_findings"] == []
        for key in ("files", "sources", "benchmarks"):
            assert changes[key]["new"] == changes[key]["changed"] == changes[key]["gone"] == []
    [undelivered] = read_json(VERSION_1 / "watched/audit/history.json")["undelivered"]
    assert alerts == [undelivered]
    assert (stored / "assay-report/tidy/latest/clean/web.jsonl").is_file()
    assert read_json("watched/web/latest/attestation.json")["signatures"]


def test_stored_hits_can_go_and_a_stored_run_is_pruned_in_its_turn(stored, serve):
    then = stored_changes("web")
    (stored / "incoming/web.jsonl").write_text('{"text": "Nothing of note."}\n')
    changes = serve()["jobs"][0]["changes"]
    assert then["new_hits"]["total"] == 4
    assert differences(then["new_hits"], changes["gone_hits"]) == []
    assert differences(then["new_findings"], changes["resolved_findings"]) == []
    assert (changes["files"]["changed"], changes["sources"]["changed"]) == (["incoming/web.jsonl"], ["incoming"])
    assert (stored / "watched/web" / then["run"]).is_dir()
    serve()
    assert not (stored / "watched/web" / then["run"]).exists()


def test_a_first_run_gives_the_same_changes_and_every_key_of_the_json_and_the_alert(stored, serve, alerts):
    shutil.rmtree(stored / "watched")
    assert released("serve-json") - key_paths(serve(), "serve") == set()
    assert released("alert") - key_paths(alerts[0], "alert") == set()
    for job in ("web", "audit"):
        assert differences(stored_changes(job), read_json(f"watched/{job}/latest/changes.json"), {"run"}) == []
