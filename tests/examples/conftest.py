import json
import shutil

import pytest
import yaml

import provenance
from examples.make import formats


class Submission:
    """A copy of an example, to tamper with."""

    def __init__(self, root):
        self.root = root

    def text(self, name):
        return formats.read(self.root / name).decode()

    def write(self, name, text):
        formats.write(self.root / name, text.encode())

    def append(self, name, text):
        self.write(name, f"{self.text(name)}{text}\n")

    def replace(self, name, old, new):
        assert old in self.text(name)
        self.write(name, self.text(name).replace(old, new))

    def rows(self, name):
        return [json.loads(line) for line in self.text(name).splitlines()]

    def write_rows(self, name, rows):
        formats.write(self.root / name, formats.json_lines(rows))

    def change_row(self, name, position, row):
        rows = self.rows(name)
        rows[position] = row
        self.write_rows(name, rows)

    def change_sources(self, change):
        manifest = yaml.safe_load(self.text("manifest.yaml"))
        change(manifest["sources"])
        self.write("manifest.yaml", yaml.safe_dump(manifest))

    def verify(self):
        return provenance.verify_manifest(self.root / "manifest.yaml", policy=self.root / "policy.yaml")


@pytest.fixture
def copy_of(tmp_path):
    def copy(name):
        shutil.copytree(formats.EXAMPLES / "auditor", tmp_path / "auditor")
        return Submission(shutil.copytree(formats.EXAMPLES / name, tmp_path / name))

    return copy
