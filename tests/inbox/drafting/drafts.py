"""Rule files as an agent would write them."""

NPM = """---
enforce: deny
match: {command: ['npm install|i']}
examples:
  match: ['npm install left-pad']
  pass: ['pnpm add left-pad', 'npm view react']
---
# Install with pnpm

The lock file is pnpm's.
"""


def rule_file(fields, title="A rule about something"):
    return f"---\n{fields.strip()}\n---\n# {title}\n"


def propose(project, text, *args, code=0):
    """The one proposal in the answer."""
    answer = project.run("propose", "-", *args, stdin=text, code=code)
    assert code == 0 or answer["reason"] == "unproven", answer
    return answer["proposals"][0]


def problems(project, text, *args):
    return " | ".join(propose(project, text, *args, code=1)["proof"]["problems"])
