"""Writes a Python Beam program's options, as JSON, to the file named by PROBE_OUTPUT.

It has one custom option, --text. Options left at their defaults are included, since a
flag may set one to its default.

If PROBE_MODE is "flags", it writes the name of every declared flag instead. If
PROBE_DESCRIPTORS names a file of a job server's option descriptors, those options are
parsed as the portable runner parses them.
"""

import argparse
import json
import os
from pathlib import Path
from typing import Any

from apache_beam.options.pipeline_options import PipelineOptions, _BeamArgumentParser
from apache_beam.portability.api import beam_job_api_pb2
from apache_beam.runners.portability.portable_runner import JobServiceHandle


class ProbeOptions(PipelineOptions):
    @classmethod
    def _add_argparse_args(cls, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--text", help="A custom option.")


class RecordedJobService:
    """Answers the portable runner's request for options from a file."""

    def __init__(self, descriptors_path: str) -> None:
        self.descriptors = json.loads(Path(descriptors_path).read_bytes())

    def DescribePipelineOptions(self, _request: Any, timeout: int) -> Any:
        return beam_job_api_pb2.DescribePipelineOptionsResponse(
            options=self.descriptors
        )


def reject_unknown_flags(parser: argparse.ArgumentParser) -> None:
    """Beam lets unknown flags through, but the same parser fails on them when asked."""
    parser.parse_args()


def list_flags() -> dict[str, str]:
    """Returns each flag's name and the class that declares it."""
    flags = {}
    for declaring in PipelineOptions.__subclasses__():
        parser = _BeamArgumentParser(add_help=False)
        declaring._add_argparse_args(parser)
        for flag in parser._option_string_actions:
            flags[flag.removeprefix("--")] = declaring.__name__
    return flags


def parse_with_job_server(descriptors_path: str) -> dict[str, Any]:
    """Returns the options that the portable runner would submit."""
    handle = JobServiceHandle(RecordedJobService(descriptors_path), PipelineOptions())
    return {
        urn.removeprefix("beam:option:").removesuffix(":v1"): value
        for urn, value in handle.get_pipeline_options().items()
        if isinstance(value, (str, bool, float))
    }


def main() -> None:
    report: dict[str, Any]
    if os.environ.get("PROBE_MODE") == "flags":
        report = list_flags()
    elif descriptors_path := os.environ.get("PROBE_DESCRIPTORS"):
        report = parse_with_job_server(descriptors_path)
    else:
        options = PipelineOptions()
        report = options.get_all_options(add_extra_args_fn=reject_unknown_flags)
    Path(os.environ["PROBE_OUTPUT"]).write_text(json.dumps(report), encoding="utf-8")


if __name__ == "__main__":
    main()
