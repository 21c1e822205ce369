import signal
import socket
import subprocess
from contextlib import closing

from hardwon.base.workspace import Workspace
from hardwon.web.server import Server
from tests.project import BIN
from tests.web.served import served


def test_it_listens_on_loopback_with_a_new_token_each_time(project):
    workspace = Workspace(str(project.root))
    with closing(Server(workspace)) as first, closing(Server(workspace)) as second:
        assert first._socket.getsockname() == ("127.0.0.1", first.port)
        assert first.token != second.token


def test_it_prints_one_object_and_stops_quietly(project):
    with served(project.root) as dashboard:
        assert dashboard.printed["ok"] and dashboard.url == f"{dashboard.origin}/?token={dashboard.token}"
        assert dashboard.get("/").status == 200
        dashboard.process.send_signal(signal.SIGINT)
        assert (dashboard.process.wait(30), dashboard.process.stdout.read()) == (0, "")


def test_it_gives_the_browser_the_address_that_it_prints(project, monkeypatch):
    monkeypatch.setenv("BROWSER", "echo opened %s")
    with subprocess.Popen([BIN / "hardwon", "ui"], cwd=project.root, stdout=subprocess.PIPE, text=True) as process:
        printed, opened = process.stdout.readline(), process.stdout.readline()
        process.terminate()
    assert printed.startswith("http://127.0.0.1:") and opened == f"opened {printed}"


def test_a_port_that_is_taken(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusal = project.run("ui", "--no-open", "--port", taken.getsockname()[1], code=1)
    assert refusal["reason"] == "port_unavailable" and "in use" in refusal["message"]


def test_it_needs_a_workspace(repo):
    assert repo.run("ui", "--no-open", code=1)["reason"] == "no_workspace"
