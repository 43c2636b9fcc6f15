import pytest

from tests.submissions import Folder


@pytest.fixture
def based(tmp_path):
    """A submission whose train.py tunes the declared base on data/own.jsonl."""
    folder = Folder(tmp_path)
    folder.manifest["base_model"] = "acme/tiny-1b"
    folder.train(model='AutoModelForCausalLM.from_pretrained("acme/tiny-1b")')
    return folder
