"""The examples run, and find their results equal to PyTorch's."""

import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("torch", reason="PyTorch is not installed")
EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "python"


@pytest.mark.parametrize(
    "command", [["image_feed.py", "--batch", "8", "--steps", "4"], ["load_resnet50.py"]]
)
def test_the_results_are_equal(command, gpu):
    script, *options = command
    result = subprocess.run(
        [sys.executable, EXAMPLES / script, *options], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines()[-1] == "The results are equal."
