"""Writing a run's files, all of them or none."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from provenance.errors import InputError
from provenance.report.html import report_html
from provenance.report.model import Report
from provenance.report.verdict import verdict_markdown
from provenance.scanning.hit_table import PUBLISHED

REPORT = "report.json"


def _hits_parquet(hits: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(hits.select(PUBLISHED.names).cast(PUBLISHED), sink, compression="zstd")
    return bytes(sink.getvalue())


_TEXT_FORMATS: dict[str, Callable[[Report], str]] = {
    "verdict.md": verdict_markdown,
    "report.html": report_html,
    REPORT: Report.as_json,
}
OUTPUT_NAMES = ("hits.parquet", *_TEXT_FORMATS)


def is_output(location: str, out: str | None) -> bool:
    """Whether this run will replace the file, which an earlier one wrote."""
    return (
        bool(out)
        and Path(location).name in OUTPUT_NAMES
        and Path(location).parent.resolve() == Path(out or "").resolve()
    )


def _cannot_write(out: Path, error: OSError) -> InputError:
    return InputError(f"cannot write to {out} ({error.strerror or error}); free some space or choose another --out")


def check_writable(location: str) -> None:
    """Fail before the work, not after it."""
    out = Path(location)
    try:
        with tempfile.TemporaryFile(dir=next(folder for folder in (out, *out.absolute().parents) if folder.exists())):
            pass
    except OSError as error:
        raise _cannot_write(out, error) from None


@contextmanager
def staging_in(out: Path) -> Iterator[Path]:
    """A folder inside `out` to write to and then move from. Whatever is left in it is removed."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out, prefix=".partial-") as staging:
            yield Path(staging)
    except OSError as error:
        raise _cannot_write(out, error) from None


def write_outputs(report: Report, hits: pa.Table, location: str) -> None:
    out = Path(location)
    files = {name: render(report).encode() for name, render in _TEXT_FORMATS.items()}
    files["hits.parquet"] = _hits_parquet(hits)
    with staging_in(out) as staging:
        for name, content in files.items():
            (staging / name).write_bytes(content)
        # report.json goes first and comes last, so it never stands beside another run's files.
        (out / REPORT).unlink(missing_ok=True)
        for name in sorted(files, key=lambda name: name == REPORT):
            (staging / name).replace(out / name)
