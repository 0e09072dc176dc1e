"""Prints gpureport's report on a playbook's tasks when it ends."""
from __future__ import annotations

import datetime
from pathlib import Path
from typing import Any

import gpureport
from ansible.plugins.callback import CallbackBase

DOCUMENTATION = """
name: report
type: aggregate
short_description: Reports on the GPUs, checks and failures that a playbook's tasks showed
description: [Reads what each command printed, and prints the report when the playbook ends.]
requirements: [libgpureport, and callbacks_enabled = gpureport.fleet.report]
options:
  options:
    description: gpureport's options, each as KEY=VALUE, such as policy=fleet.yaml.
    default: ""
    env: [{name: GPUREPORT_OPTIONS}]
    ini: [{section: gpureport, key: options}]
  output:
    description: A file for the report too, in the format of its extension.
    type: path
    env: [{name: GPUREPORT_OUTPUT}]
    ini: [{section: gpureport, key: output}]
"""


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "gpureport.fleet.report"
    CALLBACK_NEEDS_ENABLED = True

    def __init__(self) -> None:
        super().__init__()
        self.report: gpureport.Report | None = None

    def v2_playbook_on_start(self, playbook: Any) -> None:
        pairs = (word.partition("=") for word in self.get_option("options").split())
        self.report = gpureport.Report({key: value for key, _, value in pairs})

    def v2_runner_on_ok(self, result: Any) -> None:
        self.push_output(result)
        self.push(result, f"Transition SUCCESS: {step_of(result)}", label="transition-success")

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self.push_output(result)
        if ignore_errors:  # a host that printed nothing must not vanish from the report
            self.push(result, "\n", exit_code=0)
        else:
            said = result._result
            cause = str(said.get("stderr") or said.get("msg") or "it failed").strip()
            self.push(result, f"Transition FAILED: {step_of(result)} - {cause}",
                      label="transition-failed")

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self.push(result, str(result._result.get("msg", "")), unreachable=True)

    def v2_playbook_on_stats(self, stats: Any) -> None:
        report, self.report = self.report, None
        if report is None:
            return
        with report:
            self._display.display(report.render())
            for warning in report.rows("warnings"):
                self._display.warning(f"gpureport: {warning['message']}")
            if output := self.get_option("output"):
                formats = {str(row["extension"]).lstrip("."): str(row["name"])
                           for row in report.rows("formats")}
                path = Path(output)
                path.write_text(report.render(formats.get(path.suffix[1:], "text")), "utf-8")

    def push(self, result: Any, message: str, **how: Any) -> None:
        if self.report:
            now = datetime.datetime.now(datetime.timezone.utc)
            self.report.push(result._host.get_name(), message, time=f"{now:%F %T}", **how)

    def push_output(self, result: Any) -> None:
        items = result._result.get("results")
        for said in [result._result, *(items if isinstance(items, list) else [])]:
            streams = [stream for stream in ("stdout", "stderr")
                       if isinstance(said, dict) and isinstance(said.get(stream), str)
                       and said[stream]]
            for stream in streams:
                # The step's row tells of a failure, so the exit only ends the output.
                self.push(result, said[stream], label=stream,
                          exit_code=0 if stream == streams[-1] else None)


def step_of(result: Any) -> str:
    """A step's name ends at " - " or " [", and at the end of its line."""
    name = " ".join(result._task.get_name().split())
    return name.replace(" - ", ": ").translate(str.maketrans("[]", "()"))
