import pytest

from tests.project import Project
from tests.web.served import served

OTHER = "http://elsewhere.invalid"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("access") / "repo")
    project.run("init", "--agent", "claude")
    project.rule("no-npm", "command: npm")
    with served(project.root) as dashboard:
        yield project, dashboard


@pytest.mark.parametrize("path", ["/", "/inbox", "/rules", "/rules/no-npm", "/static/base.css", "/nowhere"])
@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=%C3%A9%FF"])
def test_every_address_needs_the_token(site, path, query):
    reply = site[1].get(path + query, Cookie=None)
    assert (reply.status, reply.headers["Set-Cookie"]) == (403, None)
    assert site[1].token not in reply.text and "no-npm" not in reply.text


def test_the_printed_address_keeps_working_and_sets_a_cookie_for_its_port(site):
    _, dashboard = site
    for _ in range(2):
        reply = dashboard.get(dashboard.url.removeprefix(dashboard.origin), Cookie=None)
        assert reply.status == 200 and dashboard.token not in reply.text
        cookie = f"hardwon-{dashboard.port}={dashboard.token}; Path=/; HttpOnly; SameSite=Strict"
        assert reply.headers["Set-Cookie"] == cookie
    assert dashboard.get("/", Cookie=f"hardwon-1={dashboard.token}").status == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:{port}"}, 200),
        ({"Host": "elsewhere.invalid:{port}"}, 403),
        ({"Host": "127.0.0.1.elsewhere.invalid:{port}"}, 403),
        ({"Host": "127.0.0.1:1"}, 403),
        ({"Host": "127.0.0.1"}, 403),
        ({"Origin": OTHER}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
    ],
)
def test_host_and_origin_on_reading(site, headers, status):
    _, dashboard = site
    given = {name: value.format(port=dashboard.port) for name, value in headers.items()}
    assert dashboard.get("/rules", **given).status == status


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("POST", {"Origin": OTHER}, 403),
        ("POST", {"Origin": "null"}, 403),
        ("POST", {"Origin": "http://127.0.0.1:1"}, 403),
        ("POST", {"Origin": None, "Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 403),
        ("POST", {"Cookie": None}, 403),
        ("POST", {"Content-Length": "2000000"}, 413),
        ("PUT", {}, 405),
        ("GET", {}, 200),
    ],
)
def test_only_our_own_post_changes_anything(site, method, headers, status):
    project, dashboard = site
    reply = dashboard.request(method, "/rules/no-npm?do=archive&reason=x", {"do": "archive", "reason": "x"}, **headers)
    assert reply.status == status
    assert project.run("show", "no-npm")["status"] == "active"


@pytest.mark.parametrize("path", ["/", "/nowhere", "/static/keys.js", "/?token=wrong"])
def test_every_answer_has_the_policies(site, path):
    headers = site[1].get(path).headers
    policy = headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'") and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert (headers["Referrer-Policy"], headers["X-Content-Type-Options"]) == ("same-origin", "nosniff")


@pytest.mark.parametrize("path", ["/static/../app.py", "/static/%2e%2e/app.py", "/rules/../config", "/rules/a%00b"])
def test_an_address_reaches_no_other_file(site, path):
    assert site[1].get(path).status in (400, 404)
