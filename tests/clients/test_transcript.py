"""Streaming: bad lines, bookmarks and progress."""

import json
from itertools import pairwise

import pytest

from hardwon import clients
from hardwon.base.hook_event import HookEvent
from hardwon.clients import transcript
from hardwon.clients.transcript import ReadProgress, SkippedLine
from tests.clients.samples import RECORDED, damaged, moments, rows, write_rows

LOGGED = ["claude", "codex", "gemini", "copilot"]


def said(words):
    return json.dumps({"type": "user", "message": {"content": words}}).encode() + b"\n"


def seen(path, bookmark):
    items = clients.transcripts_module("claude").read_events(path, bookmark, [])
    return [getattr(item, "text", item) for item in items if not isinstance(item, ReadProgress)]


def test_bad_lines_are_named_and_the_rest_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(transcript, "MAX_LINE_BYTES", 1 << 20)
    lines = [b"\xef\xbb\xbf" + said("one"), b'{"type":"progress","da\n', b"[1]\n", b"\r\n", b"\xff\xfe\n"]
    lines += [said("x" * (3 << 20)), b"[" * 100_000 + b"\n", said("half \ud83d"), said("two")[:-1] + b"\r\n"]
    (path := tmp_path / "t.jsonl").write_bytes(b"".join(lines))
    assert seen(path, {}) == [
        "one",
        SkippedLine(2, "not valid JSON"),
        SkippedLine(3, "not a JSON object"),
        SkippedLine(5, "not valid JSON"),
        SkippedLine(6, "longer than 1 MB"),
        SkippedLine(7, "not valid JSON"),
        "half ?",
        "two",
    ]


def test_an_unfinished_line_is_read_once_it_is_whole(tmp_path):
    path, bookmark, whole = tmp_path / "t.jsonl", {}, said("one") + said("two") + b"torn\n"
    for size, expected in [
        (-12, ["one", SkippedLine(2, "unfinished last line")]),
        (-6, ["two"]),
        (None, [SkippedLine(3, "not valid JSON")]),
        (None, []),
    ]:
        path.write_bytes(whole[:size])
        assert seen(path, bookmark) == expected


@pytest.mark.parametrize("replacement", [["c"], ["c", "d"], ["c", "d", "e"]])
def test_a_replaced_file_is_read_again(tmp_path, replacement):
    path, bookmark = tmp_path / "t.jsonl", {}
    for words in (["a", "b"], replacement):
        path.write_bytes(b"".join(map(said, words)))
        assert seen(path, bookmark) == words


def test_a_missing_file_is_skipped(tmp_path):
    assert seen(tmp_path / "gone", {}) == [SkippedLine(0, "cannot be read: No such file or directory")]


@pytest.mark.parametrize("client", LOGGED)
def test_a_growing_file_gives_each_moment_once(client, tmp_path):
    whole = (RECORDED / f"{client}.transcript.jsonl").read_bytes()
    path, bookmark, found = tmp_path / "t.jsonl", {}, []
    for size in range(0, len(whole) + 333, 333):
        path.write_bytes(whole[:size])
        found += moments(client, path, bookmark)
        bookmark = json.loads(json.dumps(bookmark))
    assert found == moments(client, path)


@pytest.mark.parametrize("client", LOGGED)
def test_a_bookmark_saved_at_any_progress_resumes_there(client, monkeypatch):
    monkeypatch.setattr(transcript, "PROGRESS_BYTES", 700)
    path, bookmark, found, stops = RECORDED / f"{client}.transcript.jsonl", {}, [], []
    for item in clients.transcripts_module(client).read_events(path, bookmark, []):
        if isinstance(item, HookEvent):
            found += [item] if item.kind != "scripted" else []
        else:
            stops.append((len(found), json.dumps(bookmark)))
    assert len(stops) > 5
    for count, saved in stops:
        assert moments(client, path, json.loads(saved)) == found[count:]


@pytest.mark.parametrize("client", LOGGED)
def test_no_oddly_typed_field_stops_a_reader(client, tmp_path):
    good = rows(f"{client}.transcript.jsonl")
    odd = [row for before, this in pairwise(good) for bad in damaged(this) for row in (before, bad)]
    found = moments(client, write_rows(tmp_path / "t.jsonl", *damaged(good[0]), *odd))
    assert found
    assert all((event.conversation + event.cwd + event.branch + event.text + ".").encode() for event in found)
