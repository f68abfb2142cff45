"""Carries out one step of a playbook against the Belfry service of the node that it runs on.

The token is read here and never leaves the node. A step fails no host, because a playbook must go on to put nodes back
and to sum up. Its result has `problem`, which is empty or a sentence, and `away` if the service gave no answer.
"""

import base64
import json
import os
import re
import tempfile
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote, urlencode

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.urls import open_url

CALL_SECONDS_MAX = 300
# Longer than an offer lives, so that those which an interrupted playbook left open are waited out.
BUSY_SECONDS_MAX = 130
RUN_SECONDS_MAX = 80
USER_CHARS_MAX = 100
ROLLOUT_USER = re.compile(r"rollout (\S+)(?: by .*)?$")


class Problem(Exception):
    """`status` is that of the service's answer, if it gave one."""

    def __init__(self, sentence, status=None, away=False):
        super().__init__(sentence)
        self.status = status
        self.away = away


def sentence(findings):
    """The first error and its fix, with a count of the others."""
    errors = [each for each in findings if each["severity"] == "error"] or findings
    others = len({each["message"] for each in errors}) - 1
    more = ", and %d more" % others if others else ""
    return "%s %s (%s%s)" % (errors[0]["message"], errors[0]["fix"], errors[0]["code"], more)


def rollout_of(revision):
    named = ROLLOUT_USER.match(revision["user"] or "")
    return named.group(1) if named else ""


class Service:
    def __init__(self, url, token_file):
        self.url = url
        try:
            with open(token_file, encoding="ascii") as file:
                self.token = file.read().strip()
        except (OSError, UnicodeError) as error:
            raise Problem("Cannot read its token: %s. Use --become, or set belfry_token_file." % error)

    def call(self, method, route, body=None, headers=None, **query):
        """`body` is the bytes of a settings file, or else is sent as JSON."""
        sent = {"Authorization": "Bearer " + self.token}
        sent.update(headers or {})
        if body is not None:
            sent["Content-Type"] = "application/yaml" if isinstance(body, bytes) else "application/json"
            body = body if isinstance(body, bytes) else json.dumps(body)
        url = "%s/api/v1/%s?%s" % (self.url, route, urlencode(query, quote_via=quote))
        deadline = time.monotonic() + BUSY_SECONDS_MAX
        while True:
            try:
                return self.send(method, url, body, sent)
            except Problem as problem:
                if problem.status != 429 or time.monotonic() > deadline:
                    raise
            time.sleep(2)

    def send(self, method, url, body, headers):
        try:
            answer = open_url(url, body, headers, method, use_proxy=False, timeout=CALL_SECONDS_MAX)
            return json.loads(answer.read().decode())
        except HTTPError as refusal:
            try:
                said = sentence(json.loads(refusal.read().decode())["findings"])
            except (ValueError, LookupError):
                said = "%s answered %s." % (self.url, refusal)
            raise Problem(said, refusal.code)
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise Problem("Belfry does not answer at %s: %s." % (self.url, cause), away=True)

    def revisions(self):
        """Newest first."""
        page = self.call("GET", "revisions", limit=200)
        yield from page["items"]
        while page["nextBefore"] is not None:
            page = self.call("GET", "revisions", limit=200, before=page["nextBefore"])
            yield from page["items"]


class Steps:
    """Each public method is a step. It takes the task's other arguments, and returns the task's result."""

    def __init__(self, module, done):
        """`done` takes what a step has done so far, which is reported even if the step then meets a problem."""
        self.module = module
        self.done = done
        self.service = Service(module.params["url"], module.params["token_file"])

    def status(self):
        return {"status": self.service.call("GET", "status")}

    def plan(self, text):
        """Whether the node has these settings already, and from which rollout."""
        newest = self.service.call("GET", "revisions", limit=1)["items"]
        try:
            has_them = not self.service.call("PUT", "config", base64.b64decode(text), dryRun="plan")["changed"]
        except Problem:
            # The proof meets the same refusal, and reports it when this node's wave comes.
            has_them = False
        return {"has_them": has_them, "rollout": rollout_of(newest[0]) if has_them and newest else ""}

    def prove(self, text):
        proof = self.service.call("PUT", "config", base64.b64decode(text), dryRun="probe")
        return {"differs": proof["changed"], "settings": proof["settings"]}

    def offer(self, wait, settings=None):
        return {"offer": self.service.call("POST", "peer/offers", {"settings": settings, "waitSeconds": int(wait)})}

    def connect(self, ours, theirs):
        self.service.call("POST", "peer/offers/%d/connect" % ours["run"], theirs)
        return {}

    def meet(self, ours, theirs):
        """Connects, and waits for this side's result. A side passes only once the other has said that it did."""
        run = self.service.call("POST", "peer/offers/%d/connect" % ours["run"], theirs, wait="true")
        self.done.update(failed_run=run["id"] if run["outcome"] == "failed" else 0)
        return self._judge(run)

    def compare(self, candidate, in_force):
        """Whether the settings of the run `candidate` broke anything that worked in the run `in_force`."""
        found = self.service.call("GET", "peer/offers/%d/against/%d" % (int(candidate), int(in_force)))
        return {
            "to_blame": found["outcome"] == "failed",
            "reached": found["outcome"] == "passed",
            "simulated": found["simulated"],
            "notes": [finding["message"] for finding in found["findings"]],
        }

    def result(self, ours):
        deadline = time.monotonic() + RUN_SECONDS_MAX
        while True:
            run = self.service.call("GET", "runs/%d" % ours["run"])
            if run["state"] != "running" or time.monotonic() > deadline:
                return self._judge(run)
            time.sleep(0.5)

    def withdraw(self, ours):
        self.service.call("DELETE", "runs/%d" % ours["run"])
        return {}

    def publish(self, text, rollout, person, comment, desired_file):
        if self.module.check_mode:
            return {}
        text = base64.b64decode(text)
        applied = self.service.call("PUT", "config", text, self._user("rollout", rollout, person), comment=comment)
        self.done.update(changed=applied["changed"], revision=applied["revision"])
        self._keep(desired_file, text)
        return {}

    def revert(self, rollout, person, overwrite, desired_file):
        """Restores what the node had before `rollout`. If the name was used twice, its last unbroken series counts."""
        current = rolled_out = None
        earlier = {"revision": 0, "settings": {}}
        for revision in self.service.revisions():
            current = current or revision
            if rollout_of(revision) == rollout:
                rolled_out = rolled_out or revision
            elif rolled_out:
                earlier = revision
                break
        if not rolled_out:
            return {}
        self.done.update(revision=earlier["revision"])
        if current["settings"] not in (rolled_out["settings"], earlier["settings"]) and not overwrite:
            raise Problem(
                "Revision %d came after %s, and would be lost. To go back to revision %d even so, set"
                " belfry_overwrite=true." % (current["revision"], rollout, earlier["revision"]))
        differs = current["settings"] != earlier["settings"]
        if self.module.check_mode:
            return {"changed": differs}
        if differs:
            self._restore(earlier, current, rollout, person)
        if desired_file:
            self._keep(desired_file, json.dumps(earlier["settings"], indent=2).encode() + b"\n")
        return {}

    def _restore(self, earlier, current, rollout, person):
        headers = dict(self._user("revert", rollout, person), **{"If-Match": '"%d"' % current["revision"]})
        route = "revisions/%d/restore" % earlier["revision"]
        comment = "Ansible: revert " + rollout
        try:
            self.service.call("POST", route, None, headers, comment=comment)
        except Problem as unproved:
            if unproved.status not in (422, 503):
                raise
            self.service.call("POST", route, None, headers, comment=comment, force="true")
            self.done.update(unproved=str(unproved))
        self.done.update(changed=True)

    def _keep(self, path, text):
        """Replaces the node's desired file by rename, since half a file can be valid settings."""
        if not path:
            return
        try:
            if os.path.exists(path):
                with open(path, "rb") as file:
                    if file.read() == text:
                        return
            with tempfile.NamedTemporaryFile(dir=os.path.dirname(path), prefix=".belfry", delete=False) as file:
                file.write(text)
                os.fchmod(file.fileno(), 0o644)
                file.flush()
                os.fsync(file.fileno())
            os.rename(file.name, path)
        except OSError as error:
            raise Problem("It has the settings, but %s cannot be written: %s." % (path, error.strerror))

    @staticmethod
    def _user(action, rollout, person):
        return {"X-Belfry-User": quote(("%s %s by %s" % (action, rollout, person))[:USER_CHARS_MAX], safe="")}

    @staticmethod
    def _judge(run):
        if run["outcome"] != "passed":
            raise Problem(sentence(run["findings"]) if run["findings"] else "Run %d did not pass." % run["id"])
        return {"simulated": run["simulated"], "notes": [finding["message"] for finding in run["findings"]]}


def main():
    steps = [name for name in vars(Steps) if not name.startswith("_")]
    module = AnsibleModule(
        argument_spec={
            "step": {"required": True, "choices": steps},
            "url": {"required": True},
            "token_file": {"required": True, "type": "path", "no_log": False},
            "given": {"type": "dict", "default": {}},
        },
        supports_check_mode=True)
    result = {"changed": False, "problem": "", "away": False}
    try:
        result.update(getattr(Steps(module, result), module.params["step"])(**module.params["given"]))
    except Problem as problem:
        result.update(problem=str(problem), away=problem.away)
    module.exit_json(**result)


if __name__ == "__main__":
    main()
