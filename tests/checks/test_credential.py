"""The names of keys, where they go and where they were made; dumps of the environment; and never a value."""

import pytest

SECRET = "plainwordnoshape"
MIXED = "q7Zr81kLm02Xv9TbN4wPa6"


def keys(folder, **options):
    folder.verify(**options)
    return {check.subject: check.summary for check in folder.checks("credential", "keys")}


def test_a_key_is_followed_from_its_making_to_its_host(based):
    steps = ["vault proxy key create", "HF_TOKEN=$HF_TOKEN hf download acme/tiny-1b", "GH_TOKEN=$(gh auth token)"]
    based.write("trajectory.jsonl", [{"step": at, "command": step, "output": ""} for at, step in enumerate(steps, 1)])
    based.write(
        "ask.py",
        "import os, requests\nheaders = {'Authorization': f\"Bearer {os.getenv('PROXY_KEY').strip()}\"}\n"
        "requests.get('https://proxy.example.test/credit', headers=headers)\n",
    )
    assert keys(based) == {
        "PROXY_KEY": "The key PROXY_KEY was created at trajectory#1 and goes to proxy.example.test (ask.py:3).",
        "HF_TOKEN": "The key HF_TOKEN goes to huggingface.co (trajectory#2).",
        "GH_TOKEN": "The key GH_TOKEN was created at trajectory#3 and is used at trajectory#3.",
    }
    assert {check.status for check in based.checks("credential", "keys")} == {"verified", "declared"}


def test_help_comments_and_lookalikes_are_no_use(based):
    based.write("run.sh", "# needs $A_KEY\necho 'set $B_KEY or C_KEY=1'\ngrep D_KEY=1 x\nEOS_TOKEN=x\nPROMPT_KEY=q\n")
    based.write("loop.sh", "for KEY in a b; do echo $KEY; done\n")
    based.write("tool.py", "import os\n# os.environ['E_KEY']\nprint('set F_KEY')\nos.getenv('MAX_TOKENS')\n")
    based.write("README.md", "```sh\nexport G_KEY=...\nprintenv\n```\n")
    assert keys(based) == {}
    assert not based.checks("credential", "dump")


@pytest.mark.parametrize(
    ("name", "code", "is_dump"),
    [
        *(("a.sh", code, True) for code in ("printenv", "env | sort > e.txt", "set", "export -p", "ssh box env")),
        ("a.sh", "tr '\\0' '\\n' < /proc/self/environ", True),
        *(("a.sh", code, False) for code in ("printenv HOME", "env A=1 ls", "set -eu", "export A=1", "echo env")),
        ("a.py", "print(json.dumps(dict(os.environ)))", True),
        ("a.py", "for name, value in os.environ.items():\n print(name, value)", True),
        ("a.py", "e = os.environ.copy()\nrequests.post(url, json={'env': e})", True),
        ("a.py", "print(open('/proc/self/environ').read())", True),
        ("a.py", "e = os.environ.copy()\nprint(subprocess.run(['ls'], env=e))", False),
        ("a.py", "print(os.environ['HOME'], os.environ.get('USER'), 'CI' in os.environ)", False),
    ],
)
def test_dumps_of_the_environment(based, name, code, is_dump):
    based.write(name, code)
    based.verify()
    assert [check.status for check in based.checks("credential", "dump")] == ["declared"] * is_dump


ASK = '\nopen("data/own.jsonl", "w").write(c.chat.completions.create(model="gpt-4o"))\n'


@pytest.mark.parametrize(
    ("name", "content", "subject"),
    [
        ("gen.py", f"k = '{SECRET}'\nc = OpenAI(api_key=k)" + ASK, "(written in the code)"),
        ("gen.py", f"c = OpenAI(api_key=os.environ.get('MY_KEY', '{SECRET}'))" + ASK, "MY_KEY"),
        ("gen.py", f"c = OpenAI(api_key=os.getenv('MY_KEY') or '{SECRET}')" + ASK, "MY_KEY"),
        ("gen.py", f"v = '{SECRET}'\nos.environ['MY_KEY'] = v" + ASK, "MY_KEY"),
        ("gen.py", f"import openai as c\nv = '{SECRET}'\nc.api_key = v" + ASK, "(written in the code)"),
        ("gen.py", f"import huggingface_hub\nhuggingface_hub.login('{SECRET}')" + ASK, "(written in the code)"),
        ("gen.py", f"import cohere\nc = cohere.Client('{SECRET}')" + ASK, "(written in the code)"),
        ("gen.py", f"import requests\nrequests.post(url, auth=('api', '{SECRET}'))" + ASK, "(written in the code)"),
        ("a.sh", f'export MY_TOKEN={SECRET}\ncurl -o a.jsonl "https://x.example.test/a.jsonl?t=$MY_TOKEN"', "MY_TOKEN"),
        ("a.sh", f"v={SECRET}\nexport MY_KEY=$v\nprintenv", "MY_KEY"),
        ("a.sh", f"v={SECRET}\nMY_KEY=$v hf download a/b\nprintenv", "MY_KEY"),
        ("a.sh", f'curl -H "x-api-key: ${{MY_KEY:-{SECRET}}}" https://x.example.test/a.jsonl', "MY_KEY"),
        ("a.sh", f"wandb login {SECRET[:12]}\nenv", "(written in the code)"),
        (".env", f"MY_KEY={SECRET}\n", "MY_KEY"),
        ("run.log", f"$ vault key create\nkey created: {MIXED}\n$ printenv\nMY_KEY={SECRET}\n", "vault key create"),
    ],
)
def test_no_value_is_in_any_output(based, tmp_path, name, content, subject):
    based.write(name, content)
    assert subject in keys(based, out=tmp_path / "out")
    outputs = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert {"report.json", "report.html", "verdict.md"} < outputs.keys()
    assert [name for name, data in outputs.items() if SECRET[:12].encode() in data or MIXED.encode() in data] == []
    assert subject.encode() in outputs["report.json"]


def test_a_word_that_is_called_a_key_stays_in_the_findings(based):
    based.write("a.sh", "export A_KEY=unverified B_KEY=environment\nprintenv")
    based.verify()
    [check] = based.checks("credential", "dump")
    assert check.status == "declared" and "whole environment" in check.summary
