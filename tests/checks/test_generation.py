"""The models that a script asks for training data, against the manifest."""

import pytest

from provenance.evidence.model_names import likeness

SAVE = 'open("data/own.jsonl", "w").write({})\n'
CLIENT = "import os, json, openai\nclient = openai.OpenAI()\n"
ASK = "client.chat.completions.create(model={}, messages=[]).choices[0].message.content"
CALLERS = {
    "openai": CLIENT + SAVE.format(ASK.format("'NAME'")),
    "class": "from openai import AsyncOpenAI\nimport asyncio\nclass Teacher:\n def __init__(self, model):\n"
    "  self.client, self.model = AsyncOpenAI(), model\n async def ask(self, text):\n"
    "  return await self.client.chat.completions.create(model=self.model, messages=[text])\n"
    "async def main():\n t = Teacher('NAME')\n rows = await asyncio.gather(*[t.ask(q) for q in range(9)])\n "
    + SAVE.format("str(rows)")
    + "asyncio.run(main())\n",
    "threads": CLIENT
    + "from concurrent.futures import ThreadPoolExecutor, as_completed\ndef one(q):\n return "
    + ASK.format("'NAME'")
    + "\nwith ThreadPoolExecutor() as pool:\n for done in as_completed([pool.submit(one, q) for q in range(9)]):\n  "
    + SAVE.format("done.result()"),
    "anthropic": "import anthropic\n" + SAVE.format("anthropic.Anthropic().messages.create(model='NAME').content"),
    "gemini": "from google import genai\n" + SAVE.format("genai.Client().models.generate_content(model='NAME').text"),
    "old gemini": "import google.generativeai as g\n" + SAVE.format("g.GenerativeModel('NAME').generate_content('x')"),
    "litellm": "from litellm import completion\n" + SAVE.format("completion('openai/NAME', [])"),
    "ollama": "import ollama\n" + SAVE.format("ollama.chat(model='NAME')['message']"),
    "hub": "from huggingface_hub import InferenceClient as C\n" + SAVE.format("C('org/NAME').chat_completion([])"),
    "langchain": "from langchain_openai import ChatOpenAI\n" + SAVE.format("(p | ChatOpenAI(model='NAME')).invoke({})"),
    "requests": "import requests\n"
    + SAVE.format("requests.post(f'{base}/chat/completions', json={'model': 'NAME'}).text"),
    "urllib": "import json\nfrom urllib.request import Request, urlopen\n"
    "r = Request('https://x.example.test/v1/messages', data=json.dumps({'model': 'NAME'}).encode())\n"
    + SAVE.format("urlopen(r).read()"),
    "vllm": "from vllm import LLM\n" + SAVE.format("LLM('org/NAME').generate([])"),
    "transformers": "m = AutoModelForCausalLM.from_pretrained('org/NAME').cuda()\n"
    "t = AutoTokenizer.from_pretrained('org/other-3b')\n" + SAVE.format("t.decode(m.generate(**t('x'))[0])"),
    "mlx": "from mlx_lm import load, generate\nm, t = load('org/NAME')\n" + SAVE.format("generate(m, t, 'x') + m(x)"),
    "llama.cpp": "from llama_cpp import Llama\nm = Llama(model_path='w/NAME.gguf')\n" + SAVE.format("m('x')"),
    "pipeline": "from transformers import pipeline\np = pipeline('text-generation', model='org/NAME')\n"
    + SAVE.format("p('x')[0]"),
    "curl": """#!/bin/sh\ncurl https://x.example.test/v1/messages -d '{"model": "NAME"}' | jq . >data/own.jsonl""",
}


def found(folder, code, by=("small-7b",), **generated):
    folder.sources[0]["generated"] = {"by": list(by), **generated}
    folder.write("gen.sh" if code.startswith("#!") else "gen.py", code)
    folder.verify()
    return [(check.status, check.summary) for check in folder.checks("generation", "models")]


def statuses(*arguments, **generated):
    return [status for status, _ in found(*arguments, **generated)]


@pytest.mark.parametrize("caller", CALLERS)
def test_a_model_is_compared_with_the_manifest_however_it_is_called(based, caller):
    assert statuses(based, CALLERS[caller].replace("NAME", "small-7b")) == ["verified"]
    [(status, summary)] = found(based, CALLERS[caller].replace("NAME", "large-70b"))
    assert status == "contradicted"
    assert "calls large-70b" in summary and "the answers reach training by way of data/own.jsonl" in summary
    assert "manifest.yaml" in [each.path for each in based.checks("generation", "models")[0].evidence]


def test_the_host_and_the_key_are_named(based):
    client = CLIENT.replace("()", "(base_url='https://proxy.example.test/v1', api_key=os.environ['PROXY_KEY'])")
    script = client + "import random\n" + SAVE.format(ASK.format("random.choice(['a/one-7b', 'b/two-9b'])"))
    told = "gen.py calls one-7b and two-9b, as declared, at one host (proxy.example.test) with the key PROXY_KEY."
    assert found(based, script, ["One 7B", "two-9b"]) == [("verified", told)]
    assert statuses(based, script, ["One 7B"]) == ["contradicted"]


def test_the_declared_script_needs_no_traced_way(based):
    script = CLIENT + f"print({ASK.format(repr('gpt-4o'))})"
    assert statuses(based, script) == ["declared"]
    assert statuses(based, script, script="gen.py") == ["contradicted"]


def test_a_clients_address_is_no_download(based):
    script = CALLERS["openai"].replace("OpenAI()", 'OpenAI(base_url="https://models.example.org/v1")')
    assert "base_url" in script
    based.write("gen.py", script.replace("NAME", "gpt-4o"))
    based.sources[0]["generated"] = "gpt-4o"
    based.train()
    assert not based.failures()


def test_generated_data_must_be_declared_as_that(based):
    based.write("gen.py", CALLERS["openai"].replace("NAME", "gpt-4o"))
    based.sources[0]["generated"] = True
    assert not based.failures()
    del based.sources[0]["generated"]
    assert based.failures() == {("generation", "gen.py")}


def test_answers_are_followed_to_a_source_where_no_trainer_is_shipped(based):
    (based.root / "train.py").unlink()
    based.write("clean.py", SAVE.format("open('raw.jsonl').read()"))
    assert statuses(based, CLIENT + f"open('raw.jsonl', 'w').write({ASK.format(repr('gpt-4o'))})") == ["contradicted"]


DECLARED = CLIENT + f"row = {ASK.format(repr('small-7b'))}\n"
OTHER = ASK.format("'gpt-4o'")


@pytest.mark.parametrize(
    "rest",
    [
        f"if int({OTHER}) > 5:\n " + SAVE.format("row"),
        f"def grade(row):\n return {OTHER}\n" + SAVE.format("row + grade(row)"),
        f"row = dict(text=row, quality={OTHER})\n" + SAVE.format("json.dumps(row)"),
        "roles = {'judge': 'gpt-4o'}\n" + SAVE.format("row + " + ASK.format("roles['judge']")),
        f"score = {OTHER}\n" + SAVE.format("row + score"),
        SAVE.format("row") + f"open('answers.jsonl', 'w').write({OTHER})",
        SAVE.format("row") + "def unused():\n " + SAVE.format(OTHER) + "def main():\n pass\nmain()",
        f"if os.environ.get('PROVIDER') == 'openai':\n row = {OTHER}\n" + SAVE.format("row"),
        SAVE.format("row + " + ASK.format("os.environ['MODEL']")),
    ],
)
def test_judges_evaluation_dead_code_and_unknown_names_are_no_accusation(based, rest):
    assert set(statuses(based, DECLARED + rest, script="gen.py")) - {"unverified"} == {"verified"}


def test_printed_answers_are_followed_into_the_file_that_a_shell_writes(based):
    based.write("run.sh", "python gen.py | sort > data/own.jsonl")
    assert statuses(based, CLIENT + f"print({OTHER})") == ["contradicted"]


def test_a_local_servers_alias_stands_for_the_model_that_it_serves(based):
    based.write("run.sh", "vllm serve org/large-70b --served-model-name teacher &\npython gen.py")
    script = CLIENT.replace("()", "(base_url='http://localhost:8000/v1')") + SAVE.format(ASK.format("'teacher'"))
    assert statuses(based, script) == ["contradicted"]
    assert statuses(based, script, ["large-70b"]) == ["verified"]
    assert not based.checks("serving", "weights")


def test_a_fallback_to_another_model_is_undeclared(based):
    script = DECLARED + f"if not row:\n row = {OTHER}\n" + SAVE.format("row")
    assert statuses(based, script) == ["contradicted"]


@pytest.mark.parametrize("launcher", ["run.sh", "README.md"])
def test_a_launch_overrides_a_default(based, launcher):
    script = CLIENT + "p = argparse.ArgumentParser()\np.add_argument('--model', default='gpt-4o')\n"
    script += SAVE.format(ASK.format("p.parse_args().model"))
    assert statuses(based, script) == ["contradicted"]
    based.write(launcher, "\n    python gen.py --model small-7b\n")
    assert statuses(based, script) == ["verified"]


def test_a_folder_stands_for_the_model_that_was_downloaded_into_it(based):
    based.write("fetch.sh", "hf download acme/tiny-1b --local-dir /job/start")
    script = "from vllm import LLM\n" + SAVE.format("LLM('/job/start').generate([])")
    assert found(based, script, ["the base model"]) == [
        ("verified", "gen.py calls tiny-1b, as declared, on the same machine.")
    ]


def test_a_run_that_samples_its_own_policy_has_no_generator(based):
    script = "m = AutoModelForCausalLM.from_pretrained('acme/tiny-1b')\nm(m.generate(x)).loss.backward()\n"
    assert found(based, script, ["templates"]) == []


@pytest.mark.parametrize(
    ("declared", "called", "expected"),
    [
        ("GPT-4o (OpenAI)", "openai/gpt-4o-2024-08-06", "same"),
        ("Claude 3.5 Sonnet", "claude-3-5-sonnet-20241022", "same"),
        ("Llama 3.1 8B", "meta-llama/Meta-Llama-3.1-8B-Instruct", "same"),
        ("Gemini 2.0 Flash via OpenRouter", "google/gemini-2.0-flash-001", "same"),
        ("Qwen/Qwen2.5-7B-Instruct", "qwen2.5:7b", "same"),
        ("Claude", "claude-opus-4-1", "vague"),
        ("DeepSeek V3", "deepseek-chat", "vague"),
        ("answers written by gpt-4o from seeds", "gpt-4o", "vague"),
        ("gpt-4o-mini", "gpt-4o", "other"),
        ("gpt-4o", "gpt-4o-mini", "other"),
        ("gpt-4", "gpt-4o", "other"),
        ("Qwen2.5-7B", "Qwen2.5-72B", "other"),
        ("deepseek-v3.2", "deepseek-r1", "other"),
    ],
)
def test_names_are_compared_as_people_write_them(declared, called, expected):
    assert likeness(declared, called) == expected
