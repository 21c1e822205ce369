"""Holds the state of one hook run: the conversation, the reply being built, and what is to be recorded."""

from __future__ import annotations

import time

from hardwon import clients
from hardwon.base import reflog, spool
from hardwon.base.conversation import Conversation
from hardwon.base.hook_event import MARK, HookEvent, HookReply
from hardwon.base.strings import checksum, estimate_tokens, printable, storable
from hardwon.base.tool_call import ToolResult
from hardwon.base.workspace import Workspace
from hardwon.inbox.capture import calls, private_files
from hardwon.rules.rulebook import Rulebook
from hardwon.rules.scopes import WorkspaceRulebooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from hardwon.base.rule import Rule
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.rules import recall
    from hardwon.rules.known_text import InstructionTextIndex


_FILE_CLOCK_LAG = 12_000_000  # nanoseconds by which a file's time can trail the real one
_MAX_ROOTS = 20
JUDGING_SECONDS = 15.0  # clients give a hook 30, and then let the call run
_INDEXING_SECONDS = 4.0  # a hook that the client kills for taking too long would guard nothing, and never finish


class HookContext:
    def __init__(self, workspace: Workspace, event: HookEvent) -> None:
        self.started = time.time_ns()
        self.workspace = workspace
        self.event = event
        self.client = clients.hooks_module(event.client)
        self.book = Rulebook(workspace, _INDEXING_SECONDS)
        self.conversation = Conversation.load(workspace, event.conversation)
        self.conversation.id, self.conversation.client = event.conversation, event.client
        self.agent = self.conversation.agent(event.subagent)
        self.scopes = WorkspaceRulebooks(self.book, self.conversation, time.monotonic() + JUDGING_SECONDS)
        self.file_time = self.started - _FILE_CLOCK_LAG  # which HARDWON_NOW does not move
        self.reply = HookReply()
        self.may_change_rules = False  # the person is asked to let this call do so
        self.entries: list[dict[str, Any]] = []
        self._elsewhere: dict[str, list[dict[str, Any]]] = {}  # entries for other workspaces, by root
        self.agents = tuple(filter(None, (event.client, self.book.config.agent_handle)))
        event.branch = event.branch or workspace.branch
        if self.client.can_add_context(event):
            self.tell_model(self.agent.undelivered)
            self.agent.undelivered = ""

    def run_logging_errors(self, step: Callable[[HookContext], None]) -> None:
        """Runs a step, and logs any error without raising it, so that a verdict stands even if recording it fails."""
        try:
            step(self)
        except Exception as error:
            from hardwon.store import faults

            faults.log(self.workspace, f"hook {self.event.client} {self.event.kind}", error)

    @property
    def reply_bytes_left(self) -> int:
        """Returns how many more bytes fit in the reply."""
        return clients.CONTEXT_BYTES - len((self.reply.context + self.reply.reason).encode(errors="replace")) - 2

    def tell_model(self, text: str) -> None:
        """Adds text for the model to the hook's reply, unless it would exceed the reply's size limit."""
        if text and len(text.encode(errors="replace")) <= self.reply_bytes_left:
            self.reply.context = f"{self.reply.context}\n\n{text}".strip()

    def notify_person(self, lines: list[str]) -> None:
        """Adds lines for the person to the hook's reply."""
        self.reply.notice = "\n".join(filter(None, [self.reply.notice, *(f"Hardwon: {line}" for line in lines)]))

    def reload_rules(self) -> None:
        self.scopes.close()
        self.book.close()
        self.book = Rulebook(self.workspace, _INDEXING_SECONDS)
        self.scopes = WorkspaceRulebooks(self.book, self.conversation, self.scopes.deadline)

    def all_rulebooks(self) -> list[Rulebook]:
        """Returns the rulebooks of this workspace, its parents, and others that the conversation has touched."""
        others = filter(None, map(self.workspace.workspace_at, self.conversation.roots))
        return [*self.scopes.own_and_parent_rulebooks(), *map(self.scopes.open_rulebook, others)]

    def record_head_position(self, workspace: Workspace | None = None) -> None:
        """Saves git's reflog position at a turn's first call, to tell the turn's commits from older ones."""
        checkout, conversation = (workspace or self.workspace).checkout, self.conversation
        if checkout and conversation.turn_marks[checkout.top] < 0:
            conversation.turn_marks[checkout.top] = reflog.current_position(checkout)
            if conversation.marks[checkout.top] < 0:
                conversation.marks[checkout.top] = conversation.turn_marks[checkout.top]

    def mark_calls_ended(self, call: str = "") -> None:
        """Marks one or all running tool calls as ended, so that later file changes are not blamed on them."""
        self.agent.running = ""
        for root in self.conversation.changed_roots if self.conversation.may_have_changed else ():
            from hardwon.base.conversation import Turn

            if top := self.workspace.workspace_at(root):
                Turn.load(top, self.event.conversation).mark_calls_ended(self.started, call)

    def was_shown(self, slug: str) -> bool:
        return self.agent.shown[slug] == self.agent.context

    def record_rule_shown(self, rule: Rule, via: str, again: bool = False, root: str = "") -> None:
        if again or not self.was_shown(rule.slug):
            self.agent.shown[rule.slug] = self.agent.context
            self.record_rule_event("rule_loaded", rule, root, tokens=estimate_tokens(rule.text), data={"via": via})

    def show_rules(self, score: Callable[[Rulebook], dict[str, float]], via: str) -> None:
        """Shows the best-scoring rules that the agent has not yet seen, of this workspace and those above it."""
        scores = [(book, score(book)) for book in self.scopes.own_and_parent_rulebooks()]
        if via != "action" or any(scored for _, scored in scores):
            _show_rules(self, scores, via)

    def record_rule_event(self, kind: str, rule: Rule, root: str = "", **details: Any) -> None:
        """Queues an event about a rule for storing.

        `root` names the rule's workspace, if that is not the current one.
        """
        from hardwon.base.event import Event

        event = Event(kind, target=f"rule:{rule.slug}", category=rule.category, source="hook", **details)
        event.agent, event.conversation = self.event.client, storable(self.event.conversation)
        entries = self.entries if root in ("", self.workspace.root) else self._elsewhere.setdefault(root, [])
        entries.append({"event": vars(event), "branch": storable(self.event.branch)})

    def record_call(self, result: ToolResult | None, call: ResolvedCall | None = None) -> None:
        """Queues the tool call for storing. This is done before it runs, and again with its result afterwards."""
        action = self.event.action
        key = calls.stable_call_key(action) if action and not action.id else ""
        keeps_input = bool(action and action.input and self._has_rule_for_tool(action.tools))
        repeat = self.conversation.runs[key]
        self.entries += calls.spool_entries_for_call(self.event, self.workspace.root, result, call, repeat, keeps_input)
        if key and result:
            self.conversation.runs[key] += 1

    def _has_rule_for_tool(self, names: list[str]) -> bool:
        rules = [
            rule
            for book in self.scopes.own_and_parent_rulebooks()
            for rule in book.prefiltered("tool", "\n".join(names).casefold())
        ]
        if not rules:
            return False
        from hardwon.guard.matchers.tool import matches_tool_name

        return any(matches_tool_name(entry.values("tool"), names) for rule in rules for entry in rule.entries)

    def flush_to_spool(self) -> None:
        batches = [(self.scopes.rulebook_at(root).workspace, entries) for root, entries in self._elsewhere.items()]
        batches.append((self.workspace, self.entries))
        self.entries, self._elsewhere = [], {}
        for workspace, entries in batches:
            if entries and workspace.captures:
                if any("call" in entry or "event" in entry for entry in entries):
                    private_files.remove_private_file_text(entries, workspace.root, self._ignored_files)
                spool.write_batch(workspace.private_folder("spool"), entries)

    def _ignored_files(self, root: str, names: list[str]) -> set[str]:
        """Returns which of these files git ignores, asking git about each at most once a turn."""
        known = self.conversation.ignored
        if unknown := [name for name in names if not known[checksum(root, name)]]:
            found = private_files.ignored_paths(root, unknown)
            for name in unknown:
                known[checksum(root, name)] = "yes" if name in found else "no"
            self.conversation.memory.save()
        return {name for name in names if known[checksum(root, name)] == "yes"}

    def save_state_and_build_reply(self) -> HookReply:
        reply = self.reply
        if reply.notice and not self.client.SHOWS_NOTICES:
            self.tell_model(f"{MARK} Tell the person:\n{reply.notice}")
        if reply.context and not self.client.can_add_context(self.event):
            kept = f"{self.agent.undelivered}\n\n{reply.context}".strip()
            fits = len(kept.encode(errors="replace")) < clients.CONTEXT_BYTES // 2
            self.agent.undelivered, reply.context = kept if fits else reply.context, ""
        met = [root for root in self.scopes.roots() if root != self.workspace.outermost.root]
        self.conversation.roots = list(dict.fromkeys([*self.conversation.roots, *met]))[-_MAX_ROOTS:]
        self.conversation.memory.save()
        self.run_logging_errors(HookContext.flush_to_spool)
        return HookReply(reply.decision, *map(printable, (reply.reason, reply.context, reply.notice)))


def _show_rules(hook: HookContext, scores: list[tuple[Rulebook, dict[str, float]]], via: str) -> None:
    """Adds the best-scoring rules to the hook's reply.

    At the start of a conversation the other rules' titles follow. At a prompt, the titles of new rules do.
    """
    from hardwon.rules import recall

    agent, since = hook.agent, hook.agent.titles_listed
    lists_titles = via == "start" or (via == "prompt" and since)
    for book, scored in scores:
        seen = {slug for table in (agent.shown, agent.named) for slug in table.names() if table[slug] == agent.context}
        titles = [row for row in book.titles(since) if row[0] not in seen] if lists_titles else []
        if lists_titles:
            agent.titles_listed = max(agent.titles_listed, book.last_change, 1)
        if (scored := {slug: score for slug, score in scored.items() if slug not in seen}) or titles:
            budget, room, known = book.config.budget, max(hook.reply_bytes_left, 1), _loaded_instructions(hook)
            # A rule whose line the agent has is shown only when the agent reaches its scope.
            unwanted = [slug for slug in scored if via != "action" or scored[slug] < recall.ALWAYS]
            quoted = (
                _rules_already_in_instructions(book, known, unwanted + [row[0] for row in titles]) if known else set()
            )
            scored = {slug: score for slug, score in scored.items() if slug not in quoted}
            titles = [row for row in titles if row[0] not in quoted]
            _add_chosen_rules_to_reply(
                hook, book, recall.choose(book, scored, budget, hook.agents, room, known, titles), via
            )


def _rules_already_in_instructions(book: Rulebook, known: InstructionTextIndex, slugs: list[str]) -> set[str]:
    root = book.workspace.root
    return {
        slug
        for slug, source, quote in book.quoted_instruction_lines(slugs)
        if known.has_quote(f"{root}/{source}", quote)
    }


def _add_chosen_rules_to_reply(hook: HookContext, book: Rulebook, choice: recall.ChosenRules, via: str) -> None:
    agent, root = hook.agent, book.workspace.root
    hook.tell_model(choice.text)
    for rule in choice.rules:
        hook.record_rule_shown(rule, via, root=root)
    for rule in choice.known:  # still a use, or the rule would be reported as unused
        agent.shown[rule.slug] = agent.context
        hook.record_rule_event("rule_loaded", rule, root, tokens=0, data={"via": "file"})
    agent.named.set_many(list(choice.too_long), agent.context)
    agent.left_out.set_many(choice.left_out, agent.context)


def _loaded_instructions(hook: HookContext) -> InstructionTextIndex | None:
    event = hook.event
    if event.subagent:
        return None  # some kinds of subagent get no instruction files
    from hardwon.clients import instruction_files

    read_at = hook.agent.context_began or time.time_ns()
    if not (texts := instruction_files.read(event.client, hook.workspace.root, event.origin or event.cwd, read_at)):
        return None
    from hardwon.rules.known_text import InstructionTextIndex

    return InstructionTextIndex(texts)
