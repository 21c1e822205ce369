import pytest

from hardwon.base.tool_call import FileChange, ToolCall
from hardwon.clients.patch import add_shell_patch_changes, parse_changes

ADD = "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("*** Add File: a b\n+x\n++y", [FileChange("a b", "write", "x\n+y\n")]),
        ("*** Add File: a\r\n+x\r", [FileChange("a", "write", "x\n")]),
        ("  *** Delete File: a", [FileChange("a", "delete")]),
        (
            "*** Update File: a\n@@ f\n c\n-x\n+y\n@@\n+z",
            [FileChange("a", "edit", "y\n", "x\n"), FileChange("a", "edit", "z\n")],
        ),
        ("*** Update File: a\n*** Move to: b", [FileChange("a", "delete"), FileChange("b", "edit", source="a")]),
        ("*** Update File: a\n+x\n *** Delete File: b", [FileChange("a", "edit", "x\n")]),
        (
            "*** Add File: a\n+*** Delete File: b\n*** Delete File: c",
            [FileChange("a", "write", "*** Delete File: b\n"), FileChange("c", "delete")],
        ),
        ("nonsense", []),
    ],
)
def test_changes(body, expected):
    assert parse_changes(f"*** Begin Patch\n{body}\n*** End Patch\n") == expected


@pytest.mark.parametrize(
    ("line", "paths", "still_a_command"),
    [
        (f"apply_patch <<'EOF'\n{ADD}\nEOF\n", ["a"], False),
        (f"cd web && apply_patch << 'P'\n{ADD}\nP", ["web/a"], False),
        (f"cd 'R&D' && apply_patch <<EOF\n{ADD}\nEOF", ["R&D/a"], False),
        (f"cd web; npm i && apply_patch <<EOF\n{ADD}\nEOF", ["a"], True),
        (f"apply_patch <<EOF\n{ADD.replace('+x', '+$(npm i)')}\nEOF", ["a"], True),
        (f"apply_patch <<'EOF'\n{ADD}\nEOF\nnpm i", ["a"], True),
        (f"npm i && apply_patch <<'EOF'\n{ADD}\nEOF", ["a"], True),
        (f"apply_patch <<'EOF'\n{ADD}\nEOF\nnpm i\ncat <<'EOF'\n{ADD}\nEOF", ["a", "a"], True),
        (f"cat > notes <<'EOF'\n{ADD}\nEOF", [], True),
        (f"echo apply_patch '{ADD}'", [], True),
    ],
)
def test_a_patch_in_a_shell_line_hides_no_other_command(line, paths, still_a_command):
    call = ToolCall(line)
    add_shell_patch_changes(call)
    assert ([change.path for change in call.changes], call.command) == (paths, line if still_a_command else "")
