"""Real MCP clients write a note in Mousepad. The judges are the saved file, and what the client showed its model."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from desk import Desk, comes_true
from scripted_model import ANSWER, PORT
from steps import file, menu, typed

NOTE = "Grüße from an MCP client"

# Everything that would reach outside is off: updates, analytics, the plugin catalogue and the keyring.
CODEX_CONFIG = f"""
check_for_update_on_startup = false
web_search = "disabled"
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
model_provider = "scripted"
model_providers.scripted = {{ name = "scripted", base_url = "http://127.0.0.1:{PORT}/v1", stream_max_retries = 0 }}
analytics.enabled = false
feedback.enabled = false
otel = {{ exporter = "none", trace_exporter = "none", metrics_exporter = "none" }}

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false
"""

GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "tools": {"useRipgrep": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}

# What must have reached the model, by what it shows.
SHOWN = {
    "the fields of a step": "dialog_file(path,overwrite)",
    "the fields of a rare step": "browser_navigate(url",
    "a field's description": "role:name (button:Save)",
    "the policy": "The policy denies clipboard_get",
    "the end of a full page": "read_more(result: 1, page: 2)",
    "the last page": "(page 2 of 2, the last)",
    "a picture": "image/png",
}


def set_up(do: Desk, client: str) -> str:
    """Only this command is told of the policy, so the set-up must carry it."""
    policy = do.write("policy.toml", 'version = 1\npolicy.denied_operations = ["clipboard_get"]')
    environment = do.environment | {"DESKHAND_CONFIG": str(policy)}
    command = ["deskhand", "mcp", "config", client]
    return subprocess.check_output(command, env=environment, stderr=subprocess.DEVNULL, text=True)


def codex(model: str, do: Desk) -> list[str]:
    do.write(f"{do.home}/.codex/config.toml", CODEX_CONFIG + set_up(do, "codex"))
    approve = 'mcp_servers.deskhand.default_tools_approval_mode="approve"'
    return ["codex", "exec", "--skip-git-repo-check", "--model", model, "-c", approve, "Write the note."]


def gemini(do: Desk) -> list[str]:
    do.write(f"{do.home}/.gemini/settings.json", json.dumps(GEMINI_SETTINGS | json.loads(set_up(do, "gemini-cli"))))
    variables = [f"GOOGLE_GEMINI_BASE_URL=http://127.0.0.1:{PORT}", "GEMINI_API_KEY=none"]
    options = ["--model", "gemini-2.5-flash", "--skip-trust", "--approval-mode", "yolo"]
    return ["env", *variables, "gemini", *options, "--prompt", "Write the note."]


# Codex offers the tools as functions to a model that it does not know, and through JavaScript to its own.
CLIENTS: dict[str, Callable[[Desk], list[str]]] = {
    "codex": partial(codex, "scripted"),
    "codex-code-mode": partial(codex, "gpt-6-astra"),
    "gemini-cli": gemini,
}


def calls(note: Path) -> list[dict[str, object]]:
    def act(*steps: dict[str, object]) -> dict[str, object]:
        return {"name": "desktop_act", "args": {"steps": steps}}

    def driver(tool: str, **args: object) -> dict[str, object]:
        return {"name": "desktop_driver", "args": {"tool": tool, "args": args}}

    return [
        driver("clipboard_get"),
        act({"op": "app_launch", "name": "mousepad", "wait_ready": True, "timeout_ms": 60_000}),
        act(typed(NOTE), menu("File > Save As"), file(str(note))),
        {"name": "desktop_observe", "args": {"image": True}},
        act({"op": "set_value", "on": "textfield:", "value": "A line of a long text.\n" * 2_000}),
        driver("get", on="textfield:"),
        driver("read_more", result=1, page=2),
    ]


def app_environments(do: Desk) -> Iterator[dict[str, str]]:
    for app in do.app_list().apps:
        lines = Path(f"/proc/{app.pid}/environ").read_text().split("\0") if app.pid else []
        yield dict(line.split("=", 1) for line in lines if line)


def faults(do: Desk, client: str) -> list[str]:
    note, shown = do.home / "note.txt", do.write("shown", "")
    script = do.write("calls.json", json.dumps(calls(note)))
    # The daemon is started outside the namespace, and has no policy of its own.
    subprocess.run(["deskhand", "daemon", "start"], env=do.environment, stdout=subprocess.DEVNULL, check=True)
    # Codex withholds both unless the set-up names them, and Gemini CLI the second.
    login = {"XDG_CURRENT_DESKTOP": "Scripted", "SSH_AUTH_SOCK": str(do.home / "no-agent")}
    isolated = ["unshare", "--net", *(["--map-current-user", "--keep-caps"] if os.geteuid() else [])]
    model = [
        sys.executable,
        "-B",
        str(Path(__file__).resolve().with_name("scripted_model.py")),
        str(script),
        str(shown),
    ]
    command = [*isolated, *model, *CLIENTS[client](do)]
    ran = subprocess.run(command, env=do.environment | login, cwd=do.home, capture_output=True, text=True, check=False)
    if do.verbose:
        print(ran.stderr, ran.stdout, sep="")
    checks = {
        f"it did not finish: {ran.stderr[-500:]}": ran.returncode == 0 and ANSWER in ran.stdout,
        "the note was not saved": comes_true(lambda: note.exists() and note.read_text() == NOTE),
        "the person was disturbed": not do.ask_person(),
        "the app lacks the login's variables": any(login.items() <= own.items() for own in app_environments(do)),
    }
    seen = shown.read_text()
    checks |= {f"the model was not shown {what}": text in seen for what, text in SHOWN.items()}
    return [fault for fault, passed in checks.items() if not passed]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/clients")
    parser.add_argument("-v", "--verbose", action="store_true")
    parser.add_argument("clients", nargs="*", metavar="CLIENT", help=", ".join(CLIENTS))
    arguments = parser.parse_args()
    if unknown := set(arguments.clients) - set(CLIENTS):
        parser.error(f"no such client: {', '.join(unknown)}")
    failed = False
    for client in arguments.clients or CLIENTS:
        with Desk.new(arguments.verbose) as do:
            found = faults(do, client)
        print(f"{client}: {'; '.join(found) or 'passed'}", flush=True)
        failed |= bool(found)
    return failed


if __name__ == "__main__":
    sys.exit(main())
