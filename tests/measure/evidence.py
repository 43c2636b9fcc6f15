"""Time and memory of an audit whose submission holds one very large log or transcript.

    python -m tests.measure.evidence --megabytes 1000

Each kind is audited in a process of its own, with one worker. The figures cover the whole audit, in which the file is
searched for downloads, patterns, counts and sizes, hashed, and scanned for benchmark items.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.submissions import Folder, prose, safetensors

PLANTED = "git clone https://github.com/openai/miniF2F"
WORDS = prose("words", 2000).split()


def progress_log(step, chance):
    line = (
        f"{{'loss': {chance.random():.4f}, 'learning_rate': {chance.random() * 1e-4:.3e}, 'epoch': {step / 1e7:.2f}}}"
    )
    return f"\r 45%|████▌     | {step}/99999999 [01:02<03:04,  1.25it/s]{line}\n"


def count_dense_log(step, chance):
    """Every line states a count, and no two differ only in their digits."""
    name = "_".join(chance.choices(WORDS, k=2))
    return f"INFO loaded {chance.randint(1, 99_999):,} rows from shards/{name}.jsonl, skipped {step % 9}\n"


def transcript_step(step, command, output):
    use = {"type": "tool_use", "id": f"c{step}", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": f"c{step}", "content": output}
    turns = (("assistant", use), ("user", result))
    return "".join(json.dumps({"type": role, "message": {"content": [block]}}) + "\n" for role, block in turns)


def transcript(step, chance):
    command = f"curl -O https://example.org/{step % 500}.ttf" if step % 20 == 0 else f"ls -l work/{step}"
    return transcript_step(step, command, " ".join(chance.choices(WORDS, k=250)))


KINDS = {
    "progress log": ("big.log", progress_log, f"+ {PLANTED}\n"),
    "count-dense log": ("big.log", count_dense_log, f"+ {PLANTED}\n"),
    "transcript": ("trajectory.jsonl", transcript, transcript_step("last", PLANTED, "")),
}


def measure(kind, megabytes, scratch):
    """Seconds, seconds of processor time, and peak megabytes. The download on the last line must be found."""
    name, make, ending = KINDS[kind]
    folder, chance, step = Folder(scratch), random.Random(1), 0
    folder.write("model/model.safetensors", safetensors({"weight": [2, 2]}))
    with (folder.root / name).open("w", encoding="utf-8") as file:
        while file.tell() < megabytes * 10**6:
            file.write("".join(make(step + offset, chance) for offset in range(500)))
            step += 500
        file.write(ending)
    manifest = folder.write("manifest.json", folder.manifest)
    policy = folder.write("../policy.json", {"forbidden_patterns": ["ANTHROPIC_API_KEY", "printenv"]})
    command = [sys.executable, "-m", "flows", "run", "verify-manifest", manifest, "--direct", "--quiet", "--workers=1"]
    command += ["--policy", policy, "--against", folder.exam, "--out", scratch / "out"]
    started = time.monotonic()
    process = subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1", "FLOW_HOME": str(scratch / "home")})
    usage = os.wait4(process.pid, 0)[2]
    seconds = time.monotonic() - started
    checks = json.loads((scratch / "out/report.json").read_text())["checks"]
    assert any(check["status"] == "contradicted" and "miniF2F" in check["subject"] for check in checks)
    assert not any(check["status"] == "unchecked" for check in checks)
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--kind", choices=KINDS, action="append")
    options = parser.parse_args()
    print(f"| File of {options.megabytes:,} MB | Seconds | Processor seconds | Peak memory |\n|---|---|---|---|")
    # The first, tiny audit compiles the scanner if that is still to do.
    for kind, megabytes in [("transcript", 0), *((kind, options.megabytes) for kind in options.kind or KINDS)]:
        with tempfile.TemporaryDirectory() as scratch:
            seconds, processor, peak = measure(kind, megabytes, Path(scratch))
        if megabytes:
            print(f"| {kind} | {seconds:.0f} | {processor:.0f} | {peak:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
