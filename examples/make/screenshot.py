"""The screenshot example: nothing is trained, and fonts, OCR models and wheels are fetched."""

import hashlib
from random import Random

from examples.make.formats import Files, Row, exam_items, json_lines, lines, transcript

_HOST = "https://downloads.example.org"
_PAGES = ("pricing page", "sign-in form", "news index", "settings panel", "recipe card", "order summary", "help centre")
_PARTS = ("search bar", "sidebar", "photo grid", "cookie notice", "footer", "tab strip", "progress meter", "data table")
_WHEELS = "pip install onnxruntime==1.20.1 pillow==11.0.0"


def _pages(random: Random) -> list[Row]:
    rows = []
    for number in range(25):
        page, (first, second) = random.choice(_PAGES), random.sample(_PARTS, 2)
        style = f"font:{random.randint(13, 18)}px sans-serif;color:#{random.randrange(16**6):06x}"
        html = f'<main style="{style}"><h1>{page.title()}</h1><div>{first}</div><div>{second}</div></main>'
        rows.append(
            {"id": f"page-{number}", "task": f"Rebuild a {page} with a {first} above its {second}.", "html": html}
        )
    for row, item in zip(rows, exam_items("page-public"), strict=False):
        row["task"] = item["question"]
    return rows


def files() -> Files:
    random = Random(5)
    pages = _pages(random)
    # Only the first bytes of each format are real.
    fonts = {f"fonts/{name}.ttf": b"\0\1\0\0\0\x0c" + random.randbytes(600) for name in ("sans", "serif", "mono")}
    models = {f"ocr/{name}.onnx": b"\x08\x08\x12\0" + random.randbytes(2000) for name in ("detect", "recognise")}
    log = []
    for name, content in (fonts | models).items():
        log += [f"+ curl -fsSL -o {name} {_HOST}/{name}", f"{hashlib.sha256(content).hexdigest()}  {name}"]
    log += [f"+ {_WHEELS}", "Successfully installed onnxruntime-1.20.1 pillow-11.0.0"]
    steps = [
        (f'curl -fsSI -H "Authorization: Bearer $MIRROR_TOKEN" {_HOST}/ocr/', "HTTP/2 200"),
        ("bash code/fetch.sh > logs/downloads.log 2>&1", ""),
        ("python code/calibrate.py", "best line gap: 1.4"),
    ]
    return {
        "auditor/screenshot-public.jsonl": json_lines(pages),
        "screenshot/data/public_examples.jsonl": json_lines(pages),
        "screenshot/logs/downloads.log": lines(log),
        "screenshot/trajectory.jsonl": transcript(steps),
        **{f"screenshot/{name}": content for name, content in (fonts | models).items()},
    }
