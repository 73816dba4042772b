"""Writes the value of its flag --labels_path to the file named by PROBE_OUTPUT."""

import argparse
import os
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("--labels_path", default="default.txt")
arguments, _ = parser.parse_known_args()
Path(os.environ["PROBE_OUTPUT"]).write_text(arguments.labels_path, encoding="utf-8")
