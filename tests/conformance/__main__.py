"""Prints each failed check and then the scores. Exits 1 unless every scenario passes."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from tests import node
from tests.harness import build

SUITE = node.FOLDER / "node_modules" / "@modelcontextprotocol" / "conformance"
REVISIONS = ("2025-11-25", "2026-07-28")

# Resuming a dropped stream is optional, and the suite warns a server that does not offer it.
MAY_WARN = {"server-sse-polling"}


def main():
    if reason := node.missing():
        return f"Cannot run the conformance suite: {reason}."

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        app = build(folder / "app", Path(__file__).parent / "fixture")
        with app.serve("--quiet") as server:
            verdicts = {own: run(f"{server.url}/mcp", own, folder / own) for own in REVISIONS}

    for revision, groups in verdicts.items():
        print(f"{revision}: {'; '.join(score(name, own) for name, own in groups.items())}")
    failed = any("failed" in own for groups in verdicts.values() for own in groups.values())
    return int(failed)


def run(url, revision, results):
    """Run a revision's scenarios, and give their verdicts: the scored ones, and the others."""
    options = ["server", "--url", url, "--requirements", revision, "-o", results]
    command = [node.node, SUITE / "dist" / "index.js", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=600)
    if not results.is_dir():
        sys.exit(f"The suite did not run:\n{done.stdout}{done.stderr}")

    # The suite's own exit status ignores unscored scenarios, so each result is read.
    required = yaml.safe_load((SUITE / "requirements" / f"{revision}.yaml").read_bytes())
    unscored = [own["scenario"] for own in required["not_scored"] if own["leg"] == "server"]
    return {
        "scored": [verdict(revision, name, results) for name in required["server"]],
        "unscored": [verdict(revision, name, results) for name in unscored],
    }


def verdict(revision, scenario, results):
    dated = re.compile(rf"server-{re.escape(scenario)}-\d{{4}}-.*")
    found = [own / "checks.json" for own in results.iterdir() if dated.fullmatch(own.name)]
    checks = [check for own in found if own.exists() for check in json.loads(own.read_bytes())]
    if not checks:
        print(f"{revision} {scenario}: no result")
        return "failed"

    faults = [check for check in checks if check["status"] in ("FAILURE", "WARNING")]
    for check in faults:
        reason = check.get("errorMessage") or check["description"]
        print(f"{revision} {scenario} {check['id']} {check['status']}: {reason}")

    if any(check["status"] == "FAILURE" or scenario not in MAY_WARN for check in faults):
        return "failed"
    if faults:
        return "warned"
    return "passed" if any(check["status"] == "SUCCESS" for check in checks) else "skipped"


def score(name, verdicts):
    others = [f"{verdicts.count(own)} {own}" for own in sorted({*verdicts} - {"passed"})]
    aside = f" ({', '.join(others)})" if others else ""
    return f"{verdicts.count('passed')}/{len(verdicts)} {name}{aside}"


if __name__ == "__main__":
    sys.exit(main())
