"""Prints only what Belfry's playbooks say, whatever the size of the fleet."""

from ansible import constants
from ansible.plugins.callback import CallbackBase

DOCUMENTATION = """
name: belfry
type: stdout
short_description: a line for each wave and each failure, and then the summary
description: Select it with ANSIBLE_STDOUT_CALLBACK=belfry.
"""


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "belfry"

    def __init__(self):
        super().__init__()
        self.summary = []

    def v2_runner_on_ok(self, result):
        if result._task.action != "ansible.builtin.debug":
            return
        said = result._result.get("msg", [])
        lines = [line for line in (said if isinstance(said, list) else [said]) if line]
        # The summary runs before the hosts are failed, since no task runs once they all have been.
        if "summary" in result._task.tags:
            self.summary += lines
        else:
            for line in lines:
                self._display.display(line)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        said = result._result.get("msg", "")
        if result._task.action != "ansible.builtin.fail":
            said = "%s: %s" % (result._host.get_name(), said)
        self._display.display(said, color=constants.COLOR_ERROR)

    def v2_playbook_on_no_hosts_matched(self):
        self._display.display("No host is left to work on.", color=constants.COLOR_WARN)

    def v2_playbook_on_stats(self, stats):
        for line in self.summary:
            self._display.display(line)
