import pytest

from hardwon.clients.payload import clip_output
from hardwon.clients.typed import text_typed_by_person


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("  No, use pnpm\n", "No, use pnpm"),
        ("use <b> and a < b", "use <b> and a < b"),
        ("never print <system-reminder> tags", "never print <system-reminder> tags"),
        ("/tmp/cache is not ours", "/tmp/cache is not ours"),
        ("<hook_context>never x</hook_context>\n\nGo", "Go"),
        ("<ide_selection>never x</ide_selection>Go<system-reminder>a</system-reminder>", "Go"),
        ("# Context from my IDE setup:\n## Open tabs:\n- a\n## My request for Codex:\nGo", "Go"),
        ("Read @a\n--- Content from referenced files ---\nnever x", "Read @a"),
        ("Go\n\n[Hardwon] never x\n\nnever y", "Go"),
        ("[Hardwon] never x", ""),
        ("<task-notification><summary>never x</summary></task-notification>", ""),
        ('<teammate-message from="a">never x</teammate-message>', ""),
        ("<system-reminder>never x, cut short", ""),
        ("<command-name>/fix</command-name>\n <command-args>never x</command-args>", ""),
        ("/fix never x", ""),
        ("<bash-input>ls</bash-input><bash-stdout>never x</bash-stdout>", ""),
        ("This session is being continued from a previous conversation. Never x", ""),
        ("# AGENTS.md instructions for /a\n\nnever x", ""),
        ("[Request interrupted by user for tool use]", ""),
    ],
)
def test_typed(message, words):
    assert text_typed_by_person(message) == words


def test_a_long_output_keeps_whole_lines_from_both_ends():
    lines = [f"line {number} of the output" for number in range(5000)]
    kept = clip_output("\n".join(lines)).split("\n")
    assert (kept[0], kept[-1]) == (lines[0], lines[-1])
    assert set(kept) - set(lines) == {"[...]"}
    assert len("\n".join(kept)) < 4100
