def test_an_event_is_shown_by_the_id_that_the_list_gives(project, clock):
    clock("2026-01-05T10:00")
    project.conversation().say("No, never use npm in this repo. Use pnpm.")
    name = f"event:{project.run('list', 'events')['items'][0]['id']}"
    assert "problem: No, never use npm" in project.cli("show", name).stdout
    clock("2026-12-01")
    project.run("compact")
    shown = project.run("show", name)
    assert (shown["kind"], shown["archived"], shown["at"]) == ("event", True, "2026-01-05T10:00:00.000Z")
    assert [project.run("show", bad, code=1)["reason"] for bad in ("event:999", "event:x")] == ["not_found"] * 2


def test_times_are_shown_in_the_local_zone(project, clock, monkeypatch):
    clock("2026-03-02T20:00")
    slug = project.run("teach", "never use npm", "--yes")["rule"]
    project.conversation().bash("npm install")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    shown = project.spawn("show", slug).stdout
    assert "taught, 2026-03-03" in shown and "2026-03-03 05:00  stopped" in shown
    assert "2026-03-03 05:00" in project.spawn("history", slug).stdout
