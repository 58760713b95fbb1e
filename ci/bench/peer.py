"""Asking alive-tv about one of irvet's findings."""

import json
import pathlib
import re
import subprocess


def peer_verdict(peer: str, finding: pathlib.Path, seconds: int = 3) -> str:
    """What it says of the finding's pair within `seconds` of CPU time: confirmed, denied or undecided."""
    options = [f"--smt-to={1000 * seconds}", "--src-unroll=4", "--tgt-unroll=4"]
    if not json.loads((finding / "finding.json").read_text())["oracle"]["undef"]:
        options.append("--disable-undef-input")
    limits = f'ulimit -v 4000000 -t {seconds}; exec "$@"'
    pair = [str(finding / "src.ll"), str(finding / "tgt.ll")]
    command = ["bash", "-c", limits, "-", peer, *options, *pair]
    output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    if re.search(r"[1-9]\d* incorrect transformations", output):
        return "confirmed"
    is_sure = " 0 failed-to-prove" in output and " 0 Alive2 errors" in output
    return "denied" if is_sure else "undecided"
