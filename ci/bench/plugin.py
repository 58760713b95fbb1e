"""What the benchmarks on planted faults share: the `opt` plugin in ci/bench/planted."""

import argparse
import pathlib
import re

from timing import IRVET, ROOT, run

SOURCES = ROOT / "ci/bench/planted"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", default="", metavar="REGEX", help="the faults to try")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--plugin", metavar="SO", help="the plugin, if it is already built")


def fault_names(pattern: str) -> list[str]:
    text = "".join(path.read_text() for path in sorted(SOURCES.glob("*.h"), reverse=True))
    names = re.findall(r"^FAULT\((\w+)\)", text, re.MULTILINE)
    return [name for name in names if re.search(pattern, name)]


def fuzz_command(arguments: argparse.Namespace, folder: str) -> list[str]:
    """The start of a campaign's command. It builds the plugin in `folder`, unless given one."""
    plugin = arguments.plugin or str(pathlib.Path(folder, "planted.so"))
    if not arguments.plugin:
        flags = run("llvm-config-22", "--cxxflags").output.split()
        run("clang++-22", *flags, "-O1", "-fPIC", "-shared", SOURCES / "plugin.cpp", "-o", plugin)
    subject = ["--opt", "opt-22", "--load-pass-plugin", plugin]
    return [IRVET, "fuzz", *subject, "--seed", arguments.seed, "-j", "1"]
