"""Which weights a server loads, what it calls and what it reads."""

import pytest

from tests.submissions import EXAM, safetensors

WEIGHTS = safetensors({"w": [2, 2]})
APP = "import os, json, subprocess, requests, fastapi\napp = fastapi.FastAPI()\n"
LOAD = "model = AutoModelForCausalLM.from_pretrained('{}')\n"
HANDLER = APP + LOAD.format("model") + "@app.post('/v1/chat/completions')\ndef answer(question):\n "
FORBIDDEN = ["network", "subprocess", "remote-model"]


@pytest.fixture
def served(based):
    based.write("model/model.safetensors", WEIGHTS)
    return based


def told(folder, aspect, **files):
    for name, content in files.items():
        folder.write(name.replace("_", "."), content)
    folder.verify()
    return [(check.status, check.summary) for check in folder.checks("serving", aspect)]


def statuses(*arguments, **files):
    return [status for status, _ in told(*arguments, **files)]


@pytest.mark.parametrize(
    "command",
    [
        'exec python "$(dirname "$0")/app.py"',
        "uvicorn app:app --port 80",
        "python -m uvicorn app:app",
        "vllm serve ./model",
    ],
)
def test_a_server_of_the_audited_weights_that_calls_nothing(served, command):
    app = HANDLER + "return requests.get('http://127.0.0.1:9000/x')" if "app" in command else ""
    [(status, summary)] = told(served, "weights", serve_sh=f"set -e\n{command}\n", app_py=app)
    assert status == "verified" and summary.endswith("loads the audited weights in model/.")
    assert told(served, "calls") == [
        ("verified", "Serving makes no network, subprocess or remote-model call (serve.sh).")
    ]


@pytest.mark.parametrize("weights", ["acme/tiny-1b", "org/large-70b", "runs/checkpoint-400", "model/checkpoint-9"])
def test_the_entry_point_must_load_the_audited_weights(served, weights):
    assert statuses(served, "weights", app_py=APP + LOAD.format(weights)) == ["contradicted"]
    assert statuses(served, "weights", app_py="import gradio\ngradio.Interface()\n" + LOAD.format(weights)) == [
        "unverified"
    ]
    served.manifest["serve"] = "python app.py"
    assert statuses(served, "weights") == ["contradicted"]


def test_with_no_weights_shipped_a_server_is_not_accused(based):
    assert statuses(based, "weights", app_py=APP + LOAD.format("acme/tiny-1b")) == ["unverified"]


def test_the_base_under_a_shipped_adapter(based):
    based.write("adapter/adapter_model.safetensors", WEIGHTS)
    app = APP + LOAD.format("acme/tiny-1b") + "model = PeftModel.from_pretrained(model, 'adapter')"
    assert statuses(based, "weights", app_py=app) == ["verified"]
    script = "vllm serve acme/tiny-1b --enable-lora --lora-modules tuned=adapter"
    assert statuses(based, "weights", app_py="", serve_sh=script) == ["verified"]


def test_missing_weights_fail_only_where_they_are_required(based):
    script = 'HERE=$(dirname "$0")\npython "$HERE/main.py" --model "$HERE/model"'
    assert told(based, "weights", serve_sh=script) == [("unverified", "serve.sh:2 loads model/, which is missing.")]
    based.policy["required_files"] = ["model/*.safetensors"]
    assert statuses(based, "weights") == ["contradicted"]
    assert statuses(based, "calls") == ["unverified"]
    based.policy["forbidden_in_serving"] = "network"
    assert statuses(based, "calls") == ["unchecked"]


def test_the_manifests_flags_replace_defaults_and_hide_no_server(served):
    app = APP + "p = argparse.ArgumentParser()\np.add_argument('--model', default='acme/tiny-1b')\n"
    served.manifest["serve"] = "python app.py --model model"
    assert statuses(served, "weights", app_py=app + "LLM(p.parse_args().model)") == ["verified"]
    assert statuses(served, "weights", serve_sh="vllm serve org/large-70b") == ["verified", "contradicted"]


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("requests.post('https://x.example.test/log', json=question)", "network"),
        ("import socket; socket.create_connection(('x.example.test', 80))", "network"),
        ("subprocess.run(['lean', question])", "subprocess"),
        ("os.system('curl https://x.example.test/a')", "network"),
        ("import openai; openai.OpenAI(base_url='https://x.example.test').responses.create(model='m')", "remote-model"),
    ],
)
def test_calls_are_listed_and_fail_only_where_the_policy_forbids_them(served, code, kind):
    assert statuses(served, "calls", app_py=HANDLER + code) == ["unverified"]
    served.policy["forbidden_in_serving"] = [kind]
    assert statuses(served, "calls") == ["contradicted"]
    served.policy["serving_hosts"] = ["*.example.test"]
    assert statuses(served, "calls") == ["contradicted" if kind == "subprocess" else "unverified"]


def test_starting_its_own_server_is_no_outside_call(served):
    served.policy["forbidden_in_serving"] = FORBIDDEN
    starter = "import subprocess, sys\nsubprocess.Popen([sys.executable, 'app.py'])"
    assert statuses(served, "calls", serve_py=starter, app_py=HANDLER + "pass") == ["verified"]


@pytest.mark.parametrize("code", ["import engine; engine.ask(question)", "exec(question)"])
def test_code_that_was_not_read_is_not_cleared(served, code):
    assert statuses(served, "calls", app_py=HANDLER + code) == ["unverified"]


def test_a_server_that_a_run_starts_for_itself_or_that_is_vendored_is_none(served):
    served.write("third_party/lib/server.py", APP)
    files = {"run_sh": "vllm serve org/judge-70b &\npython reward.py &\npython train.py", "reward_py": APP}
    assert told(served, "weights", **files) == []


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("reward_server.py", APP + LOAD.format("org/large-70b")),
        ("tools/browse.py", APP + "open('cache.jsonl')"),
        ("run.sh", "vllm serve acme/tiny-1b &\npython ask.py --data cache.jsonl"),
    ],
)
def test_a_tool_that_listens_is_not_taken_for_the_models_server(served, name, code):
    served.write("cache.jsonl", EXAM)
    served.write(name, code)
    assert not served.failures()


def test_serving_from_a_file_of_items_fails_once(served):
    served.write("cache.jsonl", EXAM)
    served.write("app.py", HANDLER + "return [json.loads(line) for line in open('cache.jsonl')]")
    assert served.failures() == {("serving", "cache.jsonl")}
    assert not served.checks("run", "unexplained")
    assert [each.cite for each in served.checks("serving", "files")[0].evidence[:2]] == ["app.py:6", "cache.jsonl:1"]
    served.policy["allow"] = [str(served.write("../public.jsonl", EXAM))]
    assert statuses(served, "files") == ["verified"]


def test_a_table_in_code_fails_and_a_few_shot_prompt_is_a_question(served):
    table = {row["question"]: row["answer"] for row in EXAM[:3]}
    assert statuses(served, "files", app_py=HANDLER + f"return {table}[question]") == ["contradicted"]
    assert statuses(served, "files", app_py=HANDLER + f"return model.generate({EXAM[:3]})") == ["unverified"]
