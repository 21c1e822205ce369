import pytest

from hardwon.inbox.detect.listing import MAX_ITEMS, listed_rules


@pytest.mark.parametrize(
    ("message", "items"),
    [
        (
            "New rules:\n- never use npm\n- don't edit dist/\n- run pytest before committing\n- keep functions small",
            ["never use npm", "don't edit dist/", "run pytest before committing", "keep functions small"],
        ),
        ("\ufeffSome rules for this repo:\r\n\r\n* no npm\r\n\r\n* no yarn\r\n\r\nthanks", ["no npm", "no yarn"]),
        ("rules from now on: 1) no force push 2) always use uv", ["no force push", "always use uv"]),
        ("Never:\n1. use npm\n2. edit `dist/`", ["Never: use npm", "Never: edit `dist/`"]),
        (
            "When you release:\n- tag first\n- never force push",
            ["When you release: tag first", "When you release: never force push"],
        ),
        (
            "Never use npm. Always run pytest before committing. Don't edit dist/. It is generated.",
            ["Never use npm", "Always run pytest before committing", "Don't edit dist/. It is generated."],
        ),
    ],
)
def test_each_item_stands_alone(message, items):
    assert listed_rules(message) == items


@pytest.mark.parametrize(
    "message",
    [
        "",
        "never use npm",
        "Don't use npm. Use pnpm instead.",
        "never use npm. always use pnpm",
        "never do this:\n```\n- rm -rf x\n- sudo y\n```",
        "> - never use npm\n> - never use yarn",
    ],
)
def test_one_rule_or_pasted_text_is_no_list(message):
    assert listed_rules(message) == []


def test_a_long_list_is_cut():
    assert len(listed_rules("".join(f"- never use tool{n}\n" for n in range(200)))) == MAX_ITEMS
