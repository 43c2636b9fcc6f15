"""Counts of parameters, as libraries and scripts print them."""

import pytest

from provenance.core.citations import EvidenceFile
from provenance.evidence.logs import read_runs


def runs(tmp_path, text):
    (tmp_path / "train.log").write_text(text)
    return read_runs(EvidenceFile(str(tmp_path / "train.log"), "train.log"))


@pytest.mark.parametrize(
    ("text", "trainable", "total"),
    [
        ("trainable params: 4194304 || all params: 6,742,609,920 || trainable%: 0.06", 4194304, 6742609920),
        ("  Number of trainable parameters = 1,949,696", 1949696, None),
        (' "-____-"  Trainable parameters = 29,802,496 of 4,329,881,968 (0.69% trained)', 29802496, 4329881968),
        ("Trainable parameters = 18,464,768/5,000,000,000 (0.37% trained)", 18464768, None),
        ("PeftModelForCausalLM: 496.2323M Params (2.1996M Trainable [0.4433%]), 0.0008M Buffers.", 2199552, 496232320),
        ("Trainable parameters: 0.242% (1.442M/596.050M)", 1441792, 596049920),
        ("1.2 M     Trainable params\n65.8 M    Non-trainable params\n67.0 M    Total params", 1180000, 66955010),
        ("Total params: 1,250 (4.88 KB)\nTrainable params: 1,200 (4.69 KB)\nNon-trainable params: 50", 1200, 1250),
        ("Trainable params: 999\ntrainable params: 12 || all params: 1011\nTotal parameters: 77", 12, 1011),
        ("teacher total params: 7.6B\npercentage of trainable model parameters: 100.0 %", None, None),
        ("Number of trainable parameters = 0", None, None),
    ],
)
def test_counts_are_read(tmp_path, text, trainable, total):
    [run] = runs(tmp_path, f"{text}\nstep 1 loss 2.0\n")
    for count, value in ((run.trainable_parameters, trainable), (run.total_parameters, total)):
        assert count.low <= value <= count.high if value else count is None


def test_each_run_has_the_count_above_its_banner(tmp_path):
    log = "trainable params: {0} || all params: 99\n***** Running training *****\nNum examples = {0}\nloss 1.0\n"
    assert [run.trainable_parameters.low for run in runs(tmp_path, log.format(5) + log.format(7))] == [5, 7]
