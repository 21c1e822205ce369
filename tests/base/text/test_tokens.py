import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.base.text.negation import is_negated, negation_phrases
from hardwon.base.text.sentences import is_question, sentence_texts, sentences
from hardwon.base.text.tokens import tokenise
from hardwon.base.text.word_lists import fold_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't edit src/a.py, ok?", "Don't|edit|src/a.py|comma|ok|stop"),
        ("run `a; b` or \"c. d\" or 'e f'.", "run|code|or|quote|or|quote|stop"),
        ("it's the users' file", "it's|the|users'|file"),
        ("git add . - never .env or ../x", "git|add|dot|dash|never|.env|or|../x"),
        ("no print(), dbg! or !important (e.g. here)", "no|print()|comma|dbg!|or|!important|open|e.g.|here|close"),
        ("only *.{ts,tsx}: see db:seed", "only|*.{ts,tsx}|colon|see|db:seed"),
        ("well...no --force\r\nn'utilise pas", "well|dash|no|--force|stop|n'|utilise|pas"),
        ("\ufeff不要用npm。good👍", "不|要|用|npm|stop|good|👍"),
    ],
)
def test_tokens(text, expected):
    assert "|".join(token.text if token.kind == "word" else token.kind for token in tokenise(text)) == expected


@given(st.text(st.one_of(st.characters(), st.sampled_from("`'\". :!?(){},-\na"))))
def test_tokens_lie_in_order_and_hold_every_letter(text):
    tokens = tokenise(text)
    assert all(token.text and text[token.start : token.end] == token.text for token in tokens)
    assert [*filter(str.isalnum, "".join(token.text for token in tokens))] == [*filter(str.isalnum, text)]


def test_folding_drops_accents_but_not_the_marks_that_make_a_letter():
    assert fold_text("Migração Straße ＮＰＭ Łódź don’t Việt") == "migracao strasse npm lodz don't viet"
    assert fold_text("ないで 절대 हिन्दी") == "ないで 절대 हिन्दी"


def test_sentences_end_at_stops_and_lines_but_not_inside_a_word():
    found = sentences("Use v1.2, e.g. in a.py. Really?!\r\n\r\nyes")
    assert [sentence[0].text for sentence in found] == ["Use", "Really", "yes"]
    assert sentence_texts("Use `a. b` (no c. Ever); not d. 好。") == ["Use `a. b` (no c. Ever);", "not d.", "好。"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("who made this commit?", True),
        ("hmm, should we never use yarn", True),
        ("why not yarn", True),
        ("can you explain the commit?", True),
        ("要提交吗", True),
        ("could you commit it?", False),
        ("no yarn, ok?", False),
        ("do it with pnpm", False),
        ("when you commit, sign it", False),
    ],
)
def test_questions(text, expected):
    assert is_question(sentences(text)[0]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("don’t commit yet", True),
        ("DO NOT push or commit", True),
        ("fix it without a commit", True),
        ("stash rather than commit", True),
        ("a commit is not allowed", True),
        ("no hagas commit", True),
        ("commit bitte nicht", True),
        ("先不要commit", True),
        ("commitしないで", True),
        ("commit it, don't push", False),
        ("commit and do not push", False),
        ("no, commit it", False),
        ("don't push but commit", False),
        ("don't forget to commit", False),
    ],
)
def test_negation(text, expected):
    tokens = tokenise(text)
    assert is_negated(tokens, [token.text for token in tokens].index("commit")) == expected


def test_a_negation_reaches_only_so_far():
    tokens = tokenise("not at all a good idea")
    assert (is_negated(tokens, 4, reach=3), is_negated(tokens, 4, reach=2)) == (True, False)


def test_phrases_are_listed_by_kind_and_language():
    assert negation_phrases("rather", language="es") == ["en vez de", "en vez del", "en lugar de", "en lugar del"]
