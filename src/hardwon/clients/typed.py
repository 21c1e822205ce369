"""Extracts what a person typed from a message, without the text that the client added."""

from __future__ import annotations

from hardwon.base.hook_event import MARK

# Blocks that clients put beside the person's words. One list serves all, since clients run each other's hooks.
_ADDED = frozenset(
    """
    system-reminder system_reminder system_notification task-notification teammate-message cross-session-message
    command-name command-message command-args command-contents local-command-stdout local-command-stderr
    local-command-caveat bash-input bash-stdout bash-stderr user-prompt-submit-hook session-start-hook
    ide_opened_file ide_selection ide_diagnostics persisted-output pasted_content pasted-content channel tick
    environment_context user_instructions hook_prompt turn_aborted user_shell_command user_action skill skill-context
    subagent_notification image hook_context session_context state_snapshot loaded_context
    current_datetime reminder attached_files additional_data user_info timestamp
    """.split()  # noqa: SIM905
)
_NOT_TYPED = (
    "[Request interrupted by user",
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "Implement the following plan:",
    "Stop hook feedback:",
    "Operation stopped by hook:",
    "The user wants to clarify these questions",
    "# AGENTS.md instructions",
    "System: Please continue.",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
)
_OWN_TURN = "<task-notification>"  # the client begins this turn itself, and adds a line after the block
# An IDE's preamble ends with this heading; a file named with @ is appended after the other.
_REQUEST_STARTS = "## My request for Codex:"
_FILES_START = "--- Content from referenced files ---"


def text_typed_by_person(message: str) -> str:
    if message.lstrip().startswith(_OWN_TURN):
        return ""
    if "<" in message:
        message = _without_leading_client_tags(_without_client_tags(message))
    message = message.strip()
    if message.startswith("#") and _REQUEST_STARTS in message:
        message = message.rpartition(_REQUEST_STARTS)[2].strip()
    if message.startswith((MARK, *_NOT_TYPED)) or _is_slash_command(message):
        return ""
    return message.partition(f"\n{MARK}")[0].partition(_FILES_START)[0].strip()


def slash_command_as_words(message: str) -> str:
    """Returns what a slash command asks for: `/git:commit-push now` is "commit and push now". Empty for other text."""
    if not _is_slash_command(message := message.strip()):
        return ""
    name, *arguments = message[1:].split(maxsplit=1)
    words = name.rpartition(":")[2].replace("_", "-").split("-")
    is_list = words[0] == "commit"  # `/commit-push-pr` names three acts, and `/undo-commit` one
    return " ".join([(" and " if is_list else " ").join(words), *arguments])


def _is_slash_command(message: str) -> bool:
    """Returns whether the message is a slash command.

    A hook gets `/review src` as typed and a transcript has it in wrappers: neither is said to the agent.
    """
    if not message.startswith("/"):
        return False
    name = message.split(maxsplit=1)[0][1:]
    return name[:1].isalpha() and "/" not in name and "." not in name


def _without_leading_client_tags(message: str) -> str:
    """Removes the tagged blocks, such as <system-reminder>, that a client puts before the person's words.

    They are recognised by a tag name of several words, which HTML tags do not have.
    """
    while (message := message.lstrip()).startswith("<"):
        name = message[1:60].partition(">")[0]
        _, closed, rest = message.partition(f"</{name}>")
        if not closed or name.isalnum() or not name.replace("-", "_").isidentifier():
            break
        message = rest
    return message


def _without_client_tags(message: str) -> str:
    kept = []
    never_closed = set()
    start = at = 0
    while (at := message.find("<", at)) >= 0:
        name = message[at + 1 : at + 32].partition(">")[0].partition(" ")[0]
        if name in _ADDED and name not in never_closed:
            end = message.find(f"</{name}>", at)
            if end >= 0:
                kept.append(message[start:at])
                start = at = end + len(name) + 3
                continue
            if not message[start:at].strip():  # a block that was cut short, not a mention of the tag
                return "".join(kept)
            never_closed.add(name)
        at += 1
    return "".join(kept) + message[start:]
