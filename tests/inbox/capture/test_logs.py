import pytest

from hardwon.base.errors import BadInput
from hardwon.inbox.documents import daily_logs as logs

LOG = """---
title: fixed nothing
---
# Friday

- 09:40 Fixed the importer.
- Lunch.

## Lessons learned
1. Vacuum needs twice the disk space, which the small build machines do
   not have.

## Issues
None today.

```
error: the build failed
```
<!-- Lesson: write yours here -->
"""


def found(text):
    return [(one.line, one.kind, one.text) for one in logs.split_into_passages(text)]


@pytest.mark.parametrize(
    "saved",
    [
        LOG,
        "\ufeff" + LOG.replace("\n", "\r\n"),
        LOG.replace("\n", "\r"),
        LOG.replace("the importer", "\x1b[32mthe\xa0importer\x1b[0m"),
        LOG.replace("## Lessons learned", "**LESSONS LEARNED**").replace("- ", "* ", 2),
    ],
    ids=["clean", "windows", "cr", "pasted", "bold heading"],
)
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "log.md").write_bytes(saved.encode())
    assert [(one.line, one.kind, one.text) for one in logs.read_log_passages(tmp_path / "log.md")] == [
        (6, "debugging", "09:40 Fixed the importer."),
        (10, "lesson", "Vacuum needs twice the disk space, which the small build machines do not have."),
    ]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("**Root cause:** a stale lock", "debugging"),
        ("Turns out the API pages at 50", "lesson"),
        ("The user said the summaries are too long", "feedback"),
        ("I can now send calendar invites", "capability"),
        ("Never deploy on Friday", "rule"),
        ("Takeaways:\n- cron has no PATH", "lesson"),
        ("| 10:00 | fixed the login |", "debugging"),
        ("## Lecciones\n- La caché caduca en una hora", "lesson"),
        ("Der Fehler war ein fehlender Index", "debugging"),
        ("Ne jamais déployer le vendredi", "rule"),
        ("## Geleerd\n- De cache verloopt na een uur", "lesson"),
        ("## Выводы\n- Кэш живёт один час", "lesson"),
        ("## 今日教训\n- 缓存一小时后过期", "lesson"),
        ("## 学び\n- キャッシュは一時間で切れる", "lesson"),
        ("## 배운 점\n- 캐시는 한 시간 뒤에 만료된다", "lesson"),
        ("## 💡 Opit\n- Välimuisti vanhenee tunnissa", "lesson"),
        ("- 🐛 Kirjautuminen kaatui", "debugging"),
    ],
)
def test_each_kind_in_any_structure_and_language(text, kind):
    assert [one[1] for one in found(text)] == [kind]


@pytest.mark.parametrize(
    "text",
    [
        "Never mind the footer",
        "Never heard back from the vendor",
        "Renamed the prefixed columns",
        "Opened `fixed.txt`",
        "## Lessons\n- None\n## Plans\n- Write the release notes",
        "",
    ],
)
def test_what_only_looks_like_a_signal(text):
    assert found(text) == []


def test_a_secret_is_not_repeated():
    assert found("Fixed the job with https://bot:hunter2@example.invalid/hook")[0][2].count("hunter2") == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"a\nb\xff", ":2: this is not UTF-8"), (b"a\n\nb\0", ":3: a NUL"), (b"a" * 1_000_001, "1,000,000 bytes")],
    ids=["encoding", "nul", "size"],
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, content, cause):
    (tmp_path / "log.md").write_bytes(content)
    with pytest.raises(BadInput, match=cause):
        logs.read_log_passages(tmp_path / "log.md")


def test_a_link_out_of_the_project_is_no_log(project, tmp_path):
    (tmp_path / "private.md").write_text("Lesson: not yours")
    own = project.write("memory/2026-03-11.md", "")
    own.with_name("2026-03-12.md").symlink_to(tmp_path / "private.md")
    assert logs.find_daily_logs(project.root) == [own]
