from tests.exchange import state

LEARNINGS = """# Learnings

What we found out.

## [LRN-YYYYMMDD-XXX] category

### Summary
One line

## [LRN-20260301-001] correction

**Logged**: 2026-03-01T08:00:00+02:00
**Status**: pending
**Area**: Backend

### Summary
Close the cursor
before the commit

### Details
```sh
## [LRN-20260301-009] only an example
```

### Metadata
- Tags: db, cursors
- Recurrence-Count: 3

---

## [LRN-20260301-002] insight
**Status**: wont_fix

## Loose thoughts

Perhaps later.
"""
ERRORS = "## [ERR-20260302-001] build\n\n### Summary\n\x1b[31mThe linker ran out of memory\x1b[0m\n"
ERRORS += "### Metadata\n- Recurrence-Count: 3"


def test_each_entry_is_a_lesson_and_template_text_is_none(project):
    project.write(".learnings/LEARNINGS.md", LEARNINGS.replace("\n", "\r\n"))
    project.write(".learnings/ERRORS.md", ERRORS)
    project.write(".learnings/FEATURE_REQUESTS.md", "# Requests\n\n## [FEAT-20260303-001] dark_mode\n")
    done = project.run("migrate")
    assert state.places(done) == [(".learnings/FEATURE_REQUESTS.md", 3), (".learnings/LEARNINGS.md", 34)]
    _, cursor, retired = state.everything(project)[3]
    assert (cursor.title, cursor.category) == ("Close the cursor before the commit", "backend")
    assert (cursor.tags, cursor.seen, cursor.created_at[:16]) == (["db", "cursors"], 3, "2026-03-01T06:00")
    assert "only an example" in project.cli("show", "LRN-20260301-001").stdout
    assert retired.status == "archived"
    assert project.run("migrate")["counts"]["lessons"] == 0

    project.run("promote")  # an error is tool output, and so waits for a person
    assert list(state.rules(project)) == ["close-the-cursor-before-the-commit"]
    assert [one["title"] for one in project.run("review")["proposals"]] == ["The linker ran out of memory"]
