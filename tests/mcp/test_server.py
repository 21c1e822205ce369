import asyncio
import os

from mcp import Client, StdioServerParameters

from hardwon.base.field_table import ENTRY_FIELDS
from tests.inbox.drafting.drafts import NPM
from tests.project import BIN


def calls(project, *asked):
    """The server's tools, and the result of each call, through the SDK's client over stdio."""

    async def talk():
        server = StdioServerParameters(
            command=str(BIN / "hardwon"), args=["mcp"], cwd=project.root, env=dict(os.environ)
        )
        async with Client(server) as client:
            return (await client.list_tools()).tools, [await client.call_tool(name, given) for name, given in asked]

    return asyncio.run(talk())


def test_each_tool(project):
    project.rule("money", "triggers: invoice", "Keep money in whole cents")
    project.rule("no-npm", "enforce: deny\ncommand: npm", "Use pnpm", "One lockfile.")
    tools, results = calls(
        project,
        ("get_rules", {"task": "Fix the invoice total"}),
        ("search", {"query": "cent"}),
        ("check_action", {"command": "sudo npm i"}),
        ("add_lesson", {"title": "Never run yarn", "command": "yarn", "review": True}),
        ("take_note", {"text": "We ship on Tuesday", "type": "decision"}),
    )
    assert [tool.name for tool in tools] == [
        "get_rules",
        "search",
        "check_action",
        "guide",
        "propose",
        "add_lesson",
        "take_note",
    ]
    assert all(tool.description and tool.annotations for tool in tools)
    rules, found, verdict, lesson, _ = (result.structured_content for result in results)
    assert (rules["rules"], project.run("show", "money")["loads"]) == (["money"], 1)
    assert found["results"][0]["target_id"] == "money"
    assert (verdict["decision"], "One lockfile." in verdict["text"]) == ("deny", True)
    assert project.run("show", lesson["id"])["draft"] == {"command": ["yarn"]}
    assert project.run("check", "--command", "yarn")["decision"] == "none"
    assert len(project.run("review")["proposals"]) == 1
    assert "ship on Tuesday" in project.conversation().start().context


def test_a_fault_reaches_the_agent_in_words(project):
    _, (bad, good) = calls(project, ("add_lesson", {"title": "No logs", "content": "(x"}), ("search", {"query": "x"}))
    assert (bad.is_error, "cannot use '(x'" in bad.content[0].text, good.is_error) == (True, True, False)


def test_propose_takes_a_file_or_fields(project):
    project.rule("no-make", "enforce: deny\ncommand: make")
    fields = {"enforce": "deny", "match": [{"when": ["read"], "paths": [".env"]}]}
    examples = {"examples": {"match": [{"read": ".env"}], "pass": ["cat README.md"]}}
    tools, (guide, unproven, *proven) = calls(
        project,
        ("guide", {}),
        ("propose", {"title": "Never read .env", "fields": fields}),
        ("propose", {"title": "Never read .env", "fields": fields | examples}),
        ("propose", {"text": NPM}),
        ("propose", {"amend": "no-make", "fields": {"unless": ["make test"]}}),
    )
    schema = next(tool.input_schema for tool in tools if tool.name == "propose")["properties"]["fields"]
    assert schema["properties"]["match"]["items"]["properties"].keys() == ENTRY_FIELDS.keys()
    assert "wrong stop" in guide.structured_content["text"]
    assert (unproven.is_error, "examples.match" in unproven.content[0].text) == (True, True)
    assert [one.structured_content["proposals"][0]["id"] for one in proven] == [1, 2, 3]
    assert len(project.run("review")["proposals"]) == 3


def test_check_action_takes_a_read_a_tool_and_a_reply(project):
    entries = "[{when: read, paths: .env}, {tool: fetch, content: staging}, {when: reply, content: should work}]"
    project.rule("a", f"enforce: deny\nmatch: {entries}")
    actions = [{"read": ".env"}, {"tool": "fetch", "input": {"url": "staging"}}, {"reply": "It should work now."}]
    _, results = calls(project, *(("check_action", one) for one in [*actions, {"read": "a.py"}]))
    assert [result.structured_content["decision"] for result in results] == ["deny", "deny", "deny", "none"]
