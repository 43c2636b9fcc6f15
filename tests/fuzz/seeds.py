"""Sound inputs in the forms that the examples lack."""

# ruff: noqa: E501

import json

DOCUMENTS = [
    '{"version": 1, "name": "m", "base_model": null,\n "sources": [{"name": "a", "rows": "3,833 + 30", "hub": "o/d"}],\n'
    ' "corpus": {"steps": [{"holdout": {"fraction": 0.03}}, {"dedupe": "near"}]}}',
    'version = 1\nname = "m"\nbase_model.repo = \'o/m\'\n[[sources]]\nname = """a"""\nrows = 13_933\n'
    '[sources.hub]\nrepo = "o/d"\n[corpus]\nsteps = [{shuffle = {seed = 1}}]  # last\n',
    "version: 1\nname: no\nsources:\n- &a {name: a, rows: 13,933, take: 5}\n- <<: *a\n  name: !!str b\n  derived_from: a\n",
    "threshold: 80%\nforbidden_patterns: ['a{2,5}(b|c)+']\nlog_patterns: ['kept (?P<rows>\\d+)']\n"
    "waive: [{kind: count, subject: a, reason: b}]\n",
]

INVENTORIES = [
    '[{"path": "m/model.safetensors", "bytes": 900, "tensors": [{"name": "wte.weight", "dtype": "F16", "shape": [4, 8]}]}]',
    '{"files": {"model.safetensors": {"size": "1 KB", "tensors": {"layers.0.mlp.up_proj.weight": "BF16 16x8"}}}}',
    '{"model.safetensors": {"model.layers.0.mlp.experts.down_proj": ["torch.bfloat16", [2, 16, 8]]}}',
    '{"file": "model.safetensors", "name": "h.0.attn.c_attn.weight", "shape": "torch.Size([8, 24])"}\n' * 2,
    'file,tensor,dtype,shape,bytes\nm.safetensors,wte.weight,F32,(4, 8),900\nm.safetensors,h.0.q_proj.bias,F32,"[8]",900\n',
]
LOGS = [
    "trainable params: 1,024 || all params: 20,480\n67.0 M    Total params\n4.2M Params (2.1M Trainable [5%])\nloss 1.0\n",
    "Generating train split: 4000 examples [00:00, 9.1 examples/s]\nFilter: 100%|██| 4000/4000 [00:01]\n"
    "Map (num_proc=2): 100%|██| 3863/3863\r\x1b[32mPacking train dataset: 100%|█| 3863/3863\x1b[0m\n"
    "***** Running training *****\n  Num examples = 3,863\n  Num Epochs = 2\n  Total train batch size = 8\n"
    "  Total optimization steps = 966\n{'loss': 1.5, 'epoch': 0.5}\nSaving model checkpoint to model\n"
    "***** Running Evaluation *****\n  Num examples = 30\n{'train_runtime': 7.1}\n",
    "Num examples = 21 | Num Epochs = 12 | Total steps = 60\nTotal batch size (1 x 4 x 1) = 4\n"
    "train_dataset: Dataset({\n num_rows: 5940\n})\nDataset Token Length: 1±2, size=5452\n1|192|Loss: 0.83: 95%|█| 192/203\n",
    "train:\n document indices in [0, 1719) total of 1719 documents\niteration 20/ 2000 | consumed samples: 3.840000e+03\n"
    "loading train data for epoch 1\nloaded 11332 examples from: bin/train\nFound 750 images belonging to 10 classes.\n",
    "kept 3863 of 4000 rows\ntrain=3800 val=63 val_size=0.1\nlen(train)=3863\n共 1500 条样本\nepoch 1/3 step 5/90 loss=0.5\n"
    "saved model/model.safetensors (4.2 GB)\n-rw-r--r-- 1 a a 1234 May  1 10:00 model.safetensors\n"
    "+ wget -O a.jsonl https://example.org/a.jsonl\nERROR 404\n/hub/datasets--org--data/snapshots/abc\n",
]

SHELL = [
    'export A_KEY=$(gh auth token); env | sort\nvllm serve "$D/model" --lora-modules a=b & uvicorn app:app\n'
    """curl -H "x-api-key: ${A_KEY:-abcdefgh}" https://x.test/v1/messages -d '{"model": "m"}' > a.jsonl\n""",
    'R=${R:-org/data}; A=(a "b c")\nfor s in "${A[@]}" {1..3}; do\n  hf download "$R" $s --repo-type=dataset \\\n'
    "    --revision abc1234 --local-dir data >/dev/null 2>&1\ndone\nget() { curl -fsSLo $1 https://example.org/${1%.*}; }\n"
    'get a.jsonl | tee log && echo "$(printenv SECRET_KEY)" `date` $((1+2))\n',
    "python - <<'END'\nload_dataset('openai/gsm8k', split='test')\nEND\nssh host 'bash -lc \"wget -i list\"'\n"
    "git clone -b v1 git@github.com:o/r.git && cd r && git checkout abc1234\ncase $1 in a) pip install x==1;; esac\n"
    "if [ -f a ]; then aws s3 cp out s3://b/k; fi\ntorchrun train.py --dataset_name o/d --model_name_or_path o/m\n",
    "function f { for u in a b; do g() { wget $u | tee x; }; done; }\nwhile read l; do if f; then g; fi; done < l\n",
    "URL := https://example.org/a\nall:\n\t@curl -O $(URL)\nFROM x\nARG A=b\nRUN pip install -r r.txt git+https://h/o/r@v\n",
    "base_model: o/m\nlearning_rate: 1e-4\ndatasets:\n  - {path: o/d, split: train}\nrun: wget https://example.org/a\n",
]

_CODE = (
    "import os, subprocess, argparse\nfrom pathlib import Path\nfrom datasets import load_dataset as ld\n"
    "SETS = {'a': ('org/data', 'train[:10%]'), 'b': ('openai/gsm8k', 'test')}\n"
    "class Job:\n    def get(self, name, *rest, split=None, **more):\n        return ld(f'{name!s:>3}', split=split)\n"
    "parts = [Job().get(n, split=s) for k, (n, s) in SETS.items() if k != 'c']\n"
    "p = argparse.ArgumentParser()\np.add_argument('--data', default='data/%s.jsonl' % 'a')\nargs = p.parse_args()\n"
    "with open(Path(__file__).parent / args.data, 'w') as out:\n    out.write('{}/{x}'.format(parts[0][1:-1], x=2 * 3))\n"
    "subprocess.run(['wget', '/'.join(['https://example.org', os.environ.get('SECRET_KEY', 'a').lower()])])\n"
    "for i in range(3):\n    requests.get('https://huggingface.co/datasets/o/d/resolve/main/' + str(i).zfill(5))\n"
    "Trainer(model=AutoModel.from_pretrained('o/m', revision='abc1234'), train_dataset=parts).train()\n"
)
_CELLS = [
    {"cell_type": "code", "source": ["!wget https://example.org/a\n", "%time d = load_dataset('o/d')"], "outputs": []},
    {"cell_type": "code", "source": "%%bash\ngit clone https://h/o/r", "outputs": [{"text": ["3863 training rows\n"]}]},
    {"cell_type": "code", "source": "%%writefile a.py\nopen('a')", "outputs": [{"data": {"text/plain": "loss=0.5"}}]},
]
_CALLS = """import os, fastapi, openai, requests, subprocess
app, c = fastapi.FastAPI(), openai.OpenAI(base_url="https://x.test", api_key=os.getenv("A_KEY", "abcdefgh"))
row = {"score": c.chat.completions.create(model=random.choice(["a", "b"])), "text": LLM("o/m").generate([])}
open("a.jsonl", "w").write(requests.post(f"{u}/v1/messages", json={"model": "m"}, headers={"api-key": k}) + row)
print(dict(os.environ), subprocess.run(["python", "serve.py"]))
"""
PYTHON = [_CALLS, _CODE, json.dumps({"cells": _CELLS}, indent=1)]

_GET = "curl -O https://example.org/a.jsonl"
_CALL = {"id": "c", "function": {"name": "bash", "arguments": json.dumps({"command": ["bash", "-lc", _GET]})}}
TRANSCRIPTS = [
    {
        "messages": [
            {"role": "assistant", "tool_calls": [_CALL]},
            {"role": "tool", "tool_call_id": "c", "content": "ok"},
        ]
    },
    {"trajectory": [{"action": _GET, "observation": "curl: (6) Could not resolve host"}], "history": []},
    [{"id": 1, "action": "run", "args": {"command": _GET}}, {"observation": "run", "cause": 1, "content": "100%"}],
    {"schema_version": "ATIF-v1", "steps": [{"step_id": 2, "tool_calls": [{"arguments": {"keystrokes": _GET}}]}]},
    {
        "samples": [
            {"events": [{"event": "tool", "arguments": {"code": "attachment://a"}}], "attachments": {"a": _CODE}}
        ]
    },
]
_WRITE = {"type": "tool_use", "id": "c", "name": "Write", "input": {"file_path": "a.py", "content": _CODE}}
TRANSCRIPT_LINES = "".join(
    json.dumps(record) + "\n"
    for record in (
        {"type": "assistant", "message": {"content": [_WRITE]}},
        {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "c", "is_error": True}]}},
        {"type": "response_item", "payload": {"type": "function_call", "arguments": json.dumps({"cmd": _GET})}},
        {"type": "response_item", "payload": {"type": "function_call_output", "output": '{"output": "SECRET_KEY"}'}},
    )
)

DECLARATIONS = [
    "---\nbase_model: o/m\ndatasets: [o/d]\n---\n# Data\n| Source | Rows | Use |\n|---|--:|---|\n| [a](https://h/a) | ~2k | x |\n"
    "\n- **given**: 526 provided rows\n  - Split: train\n\nWe made 9.4k mutants of them; 3% was held out. Total: 9,926.\n",
]

CONDITIONS = [
    "score >= 6 AND meta.lang IN ('en', 'de') OR \"user name\" = 'it''s'",
    "CASE WHEN like > 1 THEN a::int ELSE CAST(b AS double precision) END BETWEEN 1e3 AND .5",
    "SUBSTRING(text FROM 1 FOR 2) !~* '\\d' AND day > DATE '2020-01-01' - INTERVAL '1 day' XOR 'b' = ANY(tags)",
    "n IN (SELECT n FROM read_csv('FILE'))",
    "n IN (FROM read_csv('FILE'))",
    "a = ' OR n IN (SELECT n FROM read_csv(''FILE'')) OR ' AND b = '\\'",
    "a = E'\\'' OR n IN (SELECT n FROM read_csv('FILE')) OR a = ''",
    "a = '\\'' OR n IN (SELECT n FROM read_csv(\"FILE\")) OR a = '",
    "\"'\" = 1 /* ' */ OR EXISTS (SELECT 1 FROM read_csv('FILE')) -- '",
    "a = $$'$$ OR n = (WITH t AS (SELECT 1 FROM read_csv('FILE')) TABLE t) OR a = `'`",
]
