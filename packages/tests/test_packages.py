"""What scripts/dist left in target/dist, installed and used as a user would."""

import json
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import DIST, ROOT, only, package_json

HERE = Path(__file__).parent
VERSION = re.search(r'^version = "(.+)"', (ROOT / "Cargo.toml").read_text(), re.MULTILINE)[1]
TOOLS = ["desktop_observe", "desktop_act", "desktop_driver"]
# Node before 22.15 has no execve, nor has any on Windows.
NODES = {"execve": ["node"], "child": ["node", "--import", "data:text/javascript,delete process.execve"]}


@pytest.fixture(scope="session")
def venv(user):
    folder = user.home / "venv"
    user.run(sys.executable, "-m", "venv", "--without-pip", folder)
    user.run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", only("*.whl"))
    return folder


@pytest.fixture(scope="session")
def project(user):
    return user.npm_project("project", "--offline", *DIST.glob("deskhand-*.tgz"))


def copy_demo(name, folder):
    assert len((HERE / name).read_text().splitlines()) < 15
    shutil.copy(HERE / name, folder)


def ask(server, method, **params):
    print(json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}), file=server.stdin)
    server.stdin.flush()
    return json.loads(server.stdout.readline())["result"]


def greet(server):
    client = {"name": "test", "version": "1"}
    hello = ask(server, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
    print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin)
    assert hello["serverInfo"]["version"] == VERSION
    assert [tool["name"] for tool in ask(server, "tools/list")["tools"]] == TOOLS


def assert_serves_mcp(user, *command):
    with user.start(*command) as server:
        greet(server)
    assert server.returncode == 0


def test_the_python_sdk_does_the_demo(user, venv):
    copy_demo("demo.py", user.home)
    python = venv / "bin/python"
    user.run(sys.executable, "-m", "mypy", "--strict", "--python-executable", python, "demo.py")
    assert re.search(r'textfield.* = "408"', user.run(python, "demo.py").stdout)
    assert (user.home / "python.png").read_bytes().startswith(b"\x89PNG")


def test_the_typescript_sdk_does_the_demo(user, project):
    copy_demo("demo.ts", project)
    # The packages' own declarations are checked too, and without those of Node.
    (project / "misuse.ts").write_text(
        'import { Desktop } from "deskhand";\n// @ts-expect-error\nnew Desktop().click("a", { button: "fourth" });\n'
    )
    tsc = ROOT / "sdk/typescript/node_modules/.bin/tsc"
    user.run(tsc, "--strict", "--module", "nodenext", "--target", "es2022", "demo.ts", "misuse.ts", cwd=project)
    assert re.search(r'textfield.* = "408"', user.run("node", "demo.js", cwd=project).stdout)


def test_the_wheel_has_the_program_the_plugin_and_the_extras(user, venv):
    assert (venv / "bin/deskhand").read_bytes().startswith(b"\x7fELF")
    with zipfile.ZipFile(only("*.whl")) as wheel:
        metadata = wheel.read(f"deskhand-{VERSION}.dist-info/METADATA").decode()
        assert "[pytest11]" in wheel.read(f"deskhand-{VERSION}.dist-info/entry_points.txt").decode()
        packed = {name for name in wheel.namelist() if name.startswith("deskhand/")}
    source = ROOT / "sdk/python/src"
    assert packed >= {str(path.relative_to(source)) for path in source.rglob("*.py")} | {"deskhand/py.typed"}
    assert set(re.findall(r"Provides-Extra: (.+)", metadata)) >= {"gym", "ray"}
    assert all("extra ==" in needed for needed in re.findall(r"Requires-Dist: (.+)", metadata))


def test_the_wheels_tag_names_the_glibc_that_it_needs(venv):
    symbols = subprocess.check_output(["objdump", "-T", venv / "bin/deskhand"], text=True)
    newest = max(map(int, re.findall(r"GLIBC_2\.(\d+)", symbols)))
    assert f"-py3-none-manylinux_2_{newest}_" in only("*.whl").name


def test_uvx_runs_the_wheel(user):
    assert user.run("uvx", "--from", only("*.whl"), "deskhand", "--version").stdout == f"deskhand {VERSION}\n"
    assert_serves_mcp(user, "uvx", "--from", only("*.whl"), "deskhand", "mcp", "serve")


def test_each_package_in_server_json_serves_mcp(user):
    server = json.loads(only("server.json").read_text())
    runners = {"npx": ["npx", "--yes"], "uvx": ["uvx", "--no-index", "--find-links", DIST]}
    assert server["version"] == VERSION and [package["runtimeHint"] for package in server["packages"]] == list(runners)
    for package in server["packages"]:
        arguments = [argument["value"] for argument in package["packageArguments"]]
        name = f"{package['identifier']}@{package['version']}"
        assert_serves_mcp(user, *runners[package["runtimeHint"]], name, *arguments)
    # The MCP registry takes these as proof that the packages are ours.
    assert package_json(only(f"deskhand-{VERSION}.tgz"))["mcpName"] == server["name"]
    with zipfile.ZipFile(only("*.whl")) as wheel:
        assert f"mcp-name: {server['name']} " in wheel.read(f"deskhand-{VERSION}.dist-info/METADATA").decode()


def test_the_mcpb_is_valid_and_serves_mcp(user):
    mcpb, folder = ROOT / "packages/node_modules/.bin/mcpb", user.home / "bundle"
    user.run(mcpb, "unpack", only("*.mcpb"), folder)
    user.run(mcpb, "validate", folder / "manifest.json")
    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["version"] == VERSION and [tool["name"] for tool in manifest["tools"]] == TOOLS
    config = manifest["server"]["mcp_config"]
    assert_serves_mcp(user, config["command"].replace("${__dirname}", str(folder)), *config["args"])


def test_the_npm_packages_run_no_script_and_name_each_platform_that_is_released():
    for package in map(package_json, DIST.glob("*.tgz")):
        assert package["version"] == VERSION and not {"scripts", "private"} & package.keys()
    released = re.findall(r"{ platform: ([\w-]+),", (ROOT / ".github/workflows/release.yml").read_text())
    optional = package_json(only(f"deskhand-{VERSION}.tgz"))["optionalDependencies"]
    assert optional == {f"deskhand-{platform}": VERSION for platform in released}


@pytest.mark.parametrize("node", NODES.values(), ids=NODES)
def test_the_npm_command_passes_on_arguments_and_exit_statuses(user, project, node):
    command = [*node, project / "node_modules/.bin/deskhand"]
    ran = user.run(*command, "--version")
    assert (ran.stdout, ran.stderr) == (f"deskhand {VERSION}\n", "")
    assert "'a $b \"c'" in user.run(*command, 'a $b "c', status=2).stderr
    user.run(*command, "--sandbox", "none", "see", status=1)


@pytest.mark.parametrize("node", NODES.values(), ids=NODES)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_the_npm_command_ends_on_a_signal_as_the_program_does(user, project, venv, node, number):
    def status(*command):
        # A job in the background starts with some signals ignored.
        with user.start("env", "--default-signal", *command, "mcp", "serve") as server:
            greet(server)
            server.send_signal(number)
            # This ends only once no process holds the pipe.
            assert server.stdout.read() == ""
            return server.wait()

    assert status(*node, project / "node_modules/.bin/deskhand") == status(venv / "bin/deskhand")


def test_a_missing_platform_package_is_named(user):
    folder = user.npm_project("bare", "--omit=optional", "deskhand")
    said = user.run("npx", "deskhand", "--version", cwd=folder, status=1).stderr
    assert re.match(r"error: The package deskhand-linux-\w+, .* is not installed\.\nhint: .*--omit=optional", said)


def test_the_pi_package_brings_the_program(user):
    folder, source = user.npm_project("pi", "pi-deskhand"), ROOT / "integrations/pi"
    pi = [source / "node_modules/.bin/pi", "--offline", "--no-session", "--model", "scripted/scripted"]
    extensions = ["-e", folder / "node_modules/pi-deskhand", "-e", source / "test/scripted.ts"]
    user.run(*pi, *extensions, "-p", "Hello.", SCRIPT="[[]]", SHOWN=str(folder / "shown"), PI_TELEMETRY="0")
    assert "Use desktop_observe and desktop_act" in (folder / "shown").read_text()
