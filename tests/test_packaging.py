"""The built wheel holds all that a run needs, and works away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.samples import PROJECT

PACKAGES = ("flows", "provenance", "benchmarks_registry")


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, PROJECT]
    subprocess.run(command, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def files_under(root):
    paths = (path for package in PACKAGES for path in (root / package).rglob("*"))
    return {path.relative_to(root) for path in paths if path.is_file() and "__pycache__" not in path.parts}


def test_the_wheel_holds_every_file_of_the_packages_and_the_command(unpacked):
    assert files_under(unpacked) == files_under(PROJECT)
    assert "flow = flows.cli:main" in next(unpacked.glob("*.dist-info/entry_points.txt")).read_text()


def test_the_wheel_drafts_and_lists_the_registry_from_another_folder(unpacked, tmp_path):
    shutil.copytree(PROJECT / "examples" / "svg", tmp_path / "svg")
    program = "import flows.cli as cli; print(cli.__file__); cli.main()"
    for arguments, said in ((["draft", "svg"], "rows: 3833"), (["registry"], "minif2f")):
        command, environment = [sys.executable, "-c", program, *arguments], os.environ | {"PYTHONPATH": str(unpacked)}
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
        assert result.stdout.startswith(str(unpacked)) and said in result.stdout
