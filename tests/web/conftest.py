import os

import pytest

from hardwon.base.rule import Rule
from hardwon.store import queueing
from hardwon.store.proposals import Proposal
from tests.web.served import CHROMIUM, chromium, served


@pytest.fixture
def project(project):
    """Without the starter proposals, and without upkeep in the background."""
    project.write(".hardwon/config.toml", "auto_maintain = false\n")
    with project.store() as store:
        store.db.execute("DELETE FROM proposals")
    return project


@pytest.fixture
def dashboard(project):
    with served(project.root) as running:
        yield running
    assert project.faults() == ""


@pytest.fixture
def propose(project):
    """`propose(title, **fields)` queues a proposal, and gives its id."""

    def offer(title, said="", body="", **fields):
        rule = Rule(f"draft-{os.urandom(4).hex()}", title, body, fields)
        proposal = Proposal(rule, "correction", rule.slug, [{"text": said or title}])
        with project.store() as store:
            queueing.put(store, proposal)
        return proposal.id

    return offer


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not on the PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, dashboard):
    """At the overview. A request to another origin, a script's error or a breach of the policy fails the test."""
    with browser.new_context() as context:
        requests, complaints = [], []
        context.on("request", lambda request: requests.append(request.url))
        context.on("weberror", lambda error: complaints.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and complaints.append(line.text))
        opened = context.new_page()
        opened.goto(dashboard.url)
        yield opened
    assert [url for url in requests if not url.startswith(dashboard.origin + "/")] == []
    assert complaints == []
