"""Defines the MCP server. Its tools cover what an agent may do, and nothing that only a person may."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field, WithJsonSchema

from hardwon.base import __version__
from hardwon.base.errors import BadInput
from hardwon.base.workspace import Workspace
from hardwon.inbox import proposing
from hardwon.inbox.drafting import guide as guiding
from hardwon.mcp import rule_schema
from hardwon.rules import frontmatter
from hardwon.rules.rulebook import Rulebook
from hardwon.store import database
from hardwon.store import search as searching
from hardwon.upkeep import checking, opening, sandbox_queue

Json = dict[str, Any]
INSTRUCTIONS = (
    "Hardwon holds this project's rules and lessons. Call get_rules before a task, and check_action before a risky "
    "command or edit. When the person corrects you in a way that should last, call guide, then propose."
)
# Some clients refuse a tool that does not say that it is harmless.
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def build(folder: str) -> MCPServer:
    server = MCPServer("hardwon", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")

    @contextmanager
    def workspace_for_tool_call() -> Iterator[Workspace]:
        """Finds the workspace on each call, so that a later `init` is picked up. Errors reach the agent as text."""
        try:
            yield Workspace.require(folder)
        except Exception as error:
            if expected := database.as_expected_error(error):
                raise ToolError(expected.message) from None
            raise

    @server.tool(annotations=_READS)
    def get_rules(
        task: Annotated[str, Field(description="What you are about to do, in a sentence.")],
        paths: Annotated[tuple[str, ...], Field(description="Files that you will read or change.")] = (),
    ) -> Json:
        """The project's rules that concern a task. Follow them."""
        with workspace_for_tool_call() as found, opening.open_store(found) as store:
            chosen = checking.rules_to_show(store.rulebook, folder, task, paths)
            if chosen["rules"]:
                sandbox_queue.submit(
                    store, "loaded", {"ids": [f"rule:{slug}" for slug in chosen["rules"]], "agent": "mcp"}
                )
            return chosen

    @server.tool(annotations=_READS)
    def search(
        query: Annotated[str, Field(description="A few words, all of which must match.")],
        limit: Annotated[int, Field(ge=1, le=searching.MAX_LIMIT)] = 5,
    ) -> Json:
        """Search the project's rules, lessons and reference notes, to see whether a problem was met before."""
        with workspace_for_tool_call() as found, opening.open_store(found) as store:
            return searching.search(store, query, limit=limit)

    @server.tool(annotations=_READS)
    def check_action(
        command: Annotated[str, Field(description="A shell line. It is not run.")] = "",
        path: Annotated[str, Field(description="A file that you would write.")] = "",
        content: Annotated[str, Field(description="With path: the text that you would add.")] = "",
        action: Annotated[str, Field(description="Or the action in words, such as 'deploy to production'.")] = "",
        read: Annotated[str, Field(description="A file that you would read.")] = "",
        tool: Annotated[str, Field(description="A tool that you would call, such as fetch or mcp:SERVER:TOOL.")] = "",
        input: Annotated[Json, Field(description="With tool: its input.")] = {},  # noqa: B006
        reply: Annotated[str, Field(description="The message with which you would end your turn.")] = "",
    ) -> Json:
        """Whether a rule objects to an action. On `deny` do not take it; on `ask`, ask the person first."""
        with workspace_for_tool_call() as found, closing(Rulebook(found)) as book:
            if command or path or read or tool or reply:
                call = checking.build_call(folder, command, path, content, read, tool, input)
                verdict = checking.check_call(book, call, reply or None)
            elif action:
                verdict = checking.check_described_action(book, folder, action)
            else:
                raise BadInput("bad_arguments", "give a command, a path, a read, a tool, a reply or an action")
            return verdict.as_json() | {"text": "\n\n".join(match.text for match in verdict.matches)}

    @server.tool(annotations=_READS)
    def guide() -> Json:
        """How to write a rule. Read it before calling propose."""
        return {"text": guiding.guide_text()}

    @server.tool(annotations=_ADDS)
    def propose(
        text: Annotated[str, Field(description="A whole rule file. Or give title, body and fields.")] = "",
        title: Annotated[str, Field(description="The rule as one instruction.")] = "",
        body: Annotated[str, Field(description="Why, and what to do instead.")] = "",
        fields: Annotated[Json, WithJsonSchema(rule_schema.fields_schema())] = {},  # noqa: B006
        amend: Annotated[str, Field(description="The slug of a rule to change. Give only what changes.")] = "",
        item: Annotated[int | str, Field(description="The id of the pending item that it settles.")] = "",
        because: Annotated[tuple[str, ...], Field(description="With title: its evidence, such as 'item:3'.")] = (),
        dry_run: Annotated[bool, Field(description="Prove it, and queue nothing.")] = False,
    ) -> Json:
        """Prove a drafted rule, or a change to one, and queue it. It stops nothing until the person approves it."""
        with workspace_for_tool_call() as found, opening.open_store(found) as store:
            if bool(text) == bool(title or body or fields):
                raise BadInput("bad_arguments", "give either `text`, or `title`, `body` and `fields`")
            fields = fields | {"because": list(because)} if because else fields
            front = f"---\n{frontmatter.dump(fields)}---\n" if fields else ""
            text = text or front + (f"# {' '.join(title.split())}\n\n" if title else "") + body
            proposed = proposing.propose(store, [("draft", text)], amend, [str(item)] if item else [], dry_run)
            if "reason" in (data := proposing.submit_results_as_json(proposed, dry_run)):
                raise BadInput("unproven", f"unproven: {data['message']}")
            return data | {"next": proposing.next_step_message(proposed["draft"])}

    @server.tool(annotations=_ADDS)
    def add_lesson(
        title: Annotated[str, Field(description="The lesson as one instruction, such as 'Use pnpm, not npm'.")],
        evidence: Annotated[str, Field(description="What happened that showed it.")] = "",
        type: Literal["process", "quality", "domain", "preference"] = "process",
        category: str = "",
        command: Annotated[str, Field(description="Draft rule: a command to stop, such as 'npm install|i'.")] = "",
        paths: Annotated[tuple[str, ...], Field(description="Draft rule: globs of files not to write.")] = (),
        content: Annotated[str, Field(description="Draft rule: an RE2 pattern that edits may not add.")] = "",
        review: Annotated[bool, Field(description="True if the person asked for a rule; they then review it.")] = False,
    ) -> Json:
        """Keep a lesson for later conversations. A known one counts as seen again. It stops nothing by itself."""
        given = {"title": title, "evidence": evidence, "type": type, "category": category, "review": review}
        draft = {"command": [command] if command else [], "paths": list(paths), "content": [content] if content else []}
        with workspace_for_tool_call() as found, opening.open_store(found) as store:
            return sandbox_queue.submit(store, "lesson add", given | draft)

    @server.tool(annotations=_ADDS)
    def take_note(text: str, type: Literal["correction", "decision", "preference", "fact", "blocker"] = "fact") -> Json:
        """Keep a short note that must survive a compaction. It is shown at every start until it is cleared."""
        with workspace_for_tool_call() as found, opening.open_store(found) as store:
            return sandbox_queue.submit(store, "note", {"text": text, "type": type})

    return server
