import pytest

from hardwon.base.errors import BadInput
from hardwon.exchange import packs
from tests.exchange import state


def commit(repository):
    repository.git("add", ".hardwon")
    repository.git("commit", "-m", "Change the rules")
    return repository.git("rev-parse", "HEAD").strip()


@pytest.fixture
def first(other):
    """The commit tagged v1. A later one has another text."""
    other.rule("tags", title="Sign your tags", body="Releases are checked.")
    made = commit(other)
    other.git("tag", "-a", "v1", "-m", "First")
    other.rule("tags", title="Sign your tags", body="Installers check them.")
    commit(other)
    other.rule("uncommitted")
    return made


@pytest.mark.parametrize("way", ["{url}#v1", "{url} --ref v1", "{url}#{commit}", "{folder} --ref=v1"])
def test_a_ref_is_imported_and_a_later_one_is_an_update(project, other, first, way):
    url = other.root.as_uri()
    assert project.run("import", *way.format(url=url, commit=first, folder=other.root).split())["rules"] == ["tags"]
    assert state.rules(project)["tags"].fields["imported_commit"] == first
    (update,) = project.run("import", url, "--dry-run")["updates"]
    assert update["diff"] == ["-Releases are checked.", "+Installers check them."]


def test_a_committed_link_is_not_followed(project, other, first, home):
    (home / "diary.md").write_text("# Private")
    (other.root / ".hardwon/rules/diary.md").symlink_to(home / "diary.md")
    commit(other)
    done = project.run("import", other.root.as_uri())
    assert (done["rules"], state.places(done)) == (["tags", "uncommitted"], [(".hardwon/rules/diary.md", 1)])


def test_a_missing_ref_is_named(project, other, first):
    failed = project.run("import", f"{other.root.as_uri()}#v9", code=1)
    assert (failed["reason"], "v9" in failed["message"], state.rules(project)) == ("fetch_failed", True, {})


@pytest.mark.parametrize(
    ("source", "ref", "reason"),
    [
        ("file:///rules", "--upload-pack=true", "bad_ref"),
        ("file:///rules#-q", "", "bad_ref"),
        ("file:///rules", "main:refs/heads/main", "bad_ref"),
        ("--upload-pack=true", "main", "bad_url"),
        ("ext::true", "", "bad_url"),
        ("ssh://-oProxyCommand=true/rules", "", "bad_url"),
        ("-oProxyCommand=true:rules", "", "bad_url"),
        ("file:///rules#v1", "v2", "bad_arguments"),
    ],
)
def test_what_git_could_take_for_an_option_never_reaches_it(monkeypatch, source, ref, reason):
    monkeypatch.setenv("PATH", "")  # so that no git can start, whatever the outcome
    with pytest.raises(BadInput) as refused, packs.fetch_repository(source, ref):
        pass
    assert refused.value.reason == reason
