import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.base.hook_event import MARK
from hardwon.inbox.detect import MessageClassification, classify_feedback

LABELLED = {
    "none": [
        "no problem",
        "no idea",
        "no dialog appeared",
        "no, that's it for now",
        "no, nothing shows up",
        "npm WARN deprecated: never use this package, use foo instead",
        "never mind",
        "stop the dev server",
        "should we leave auth alone?",
        "No problem!",
        "no worries, it was my fault",
        "stop the worker and clear the queue",
        "should we keep the old name?",
        "the download never starts",
        "the close icon should always be visible",
        "add an eslint rule against unused imports",
        "when you click the avatar a menu should open",
        "it's imperfect but quite usable",
        "it doesn't have to be perfect",
        "das Layout ist noch nicht perfekt",
        "la página nunca carga en Safari",
        "o menu sempre aparece vazio",
        "die Liste ist immer leer",
        "le bouton doit toujours être visible",
        "每次打开页面都很慢",
    ],
    "correction": [
        "no, use pnpm not npm",
        "NO, USE PNPM NOT NPM",
        "that's not right",
        "that’s not right",
        "I already told you not to do that",
        "you removed the null check, put it back",
        "why did you rename my function?",
        "don't use jest",
        "no, te pedí una tabla, no una lista",
        "você esqueceu de rodar a migração",
        "du hast die falsche Funktion gelöscht",
        "non, tu as modifié le mauvais fichier",
        "不对，你改错地方了",
    ],
    "rule": [
        "never commit the .env file",
        "From now on, run mypy before you push.",
        "Thanks. Going forward, always squash your commits.",
        "add to CLAUDE.md that we deploy with make release",
        "a partir de ahora usa siempre ruff",
        "de agora em diante nunca use print",
        "ab sofort bitte immer ruff verwenden",
        "désormais utilise toujours ruff",
        "以后都用 ruff 格式化",
    ],
    "praise": [
        "this is perfect, exactly what I needed",
        "Great job, thanks!",
        "excelente, muy buen trabajo",
        "perfeito, ficou ótimo",
        "super, gute Arbeit",
        "parfait, bon travail",
        "太棒了，非常好",
    ],
}


@pytest.mark.parametrize(("text", "label"), [(text, label) for label, texts in LABELLED.items() for text in texts])
def test_labels(text, label):
    assert classify_feedback(text).label == label


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \r\n ",
        "?!...",
        "\ud800",
        f"{MARK} Never use npm. Always use pnpm.",
        "<task-notification>You forgot the tests. Never do that again.</task-notification>",
        "<system-reminder>Always use pnpm from now on.</system-reminder>\nrun the tests",
        "This session is being continued from a previous conversation. The user said: never use npm.",
        "what does this mean?\n```\nerror: you must never call this twice\n```",
        "> no, that's wrong, never use npm\n\nwho wrote this?",
        'the banner says "You forgot your password, never share it"',
        "2026-03-01 12:00:01 ERROR you should never see this\n2026-03-01 12:00:02 WARN don't use v1, use v2",
        "npm ERR! You must never run this as root\nnpm ERR! that's wrong",
        "here is the log:\nyou forgot to set HOME\nnever run as root",
        'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: no, you must not use None here',
    ],
)
def test_what_no_person_said_to_the_agent_is_nothing(text):
    assert classify_feedback(text).label == "none"


@pytest.mark.parametrize(
    "paste", ["```\n" + "x = 1\n" * 200_000 + "```", "12:00:01 INFO ready\n" * 50_000], ids=["code", "log"]
)
def test_a_rule_is_found_before_and_after_a_huge_paste(paste):
    assert classify_feedback(f"never use npm here\n{paste}").statement == "never use npm here"
    assert classify_feedback(f"{paste}\nnever use npm here").statement == "never use npm here"


@pytest.mark.parametrize("text", ["use pnpm", "run it with uv instead", "not on main", "usa pnpm"])
def test_words_after_a_rejected_call_correct_it(text):
    assert classify_feedback(text, "rejected").label == "correction"
    assert classify_feedback(text, "start").label == "none"


@pytest.mark.parametrize("text", ["continue", "sorry, go ahead", "what does that command do?", "try again"])
def test_not_all_that_follows_a_rejected_call_corrects_it(text):
    assert classify_feedback(text, "rejected").label == "none"


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("No, never use npm here, use pnpm", "never use npm here, use pnpm"),
        ("\ufeffFrom now on, don't touch dist/\r\n", "don't touch dist/"),
        ("Fix the import. Also, going forward, never call print(). Then push.", "never call print()"),
        ("Don't use npm. Use pnpm.", "Don't use npm. Use pnpm"),
        ("why did you use requests? we always use httpx", "we always use httpx"),
        ("I had to fix the lockfile again. Always use `uv add`.", "Always use `uv add`"),
        ("How many times do I have to say it: never use sudo", "never use sudo"),
        ("I told you before, we never use inline styles. Add it to your memory.", "we never use inline styles"),
        ("I told you not to use npm", "do not use npm"),
        ("Remember to always activate the venv first", "always activate the venv first"),
        ("I want you to always show the diff first", "always show the diff first"),
        ("only commit when I say so", "only commit when I say so"),
        ("Next time you hit a conflict, ask me", "Next time you hit a conflict, ask me"),
        ("I hate emojis in commits. Never add them.", "I hate emojis in commits. Never add them"),
        ("You pushed to main. Never do that again.", "You pushed to main. Never do that again"),
        ("never run `git stash` here, and add that to AGENTS.md", "never run `git stash` here"),
        ("add a rule: all dates are stored in UTC", "all dates are stored in UTC"),
        ("Add to CLAUDE.md that we deploy with make release", "we deploy with make release"),
        ("no, never restart the db. make a rule so you never do it again, then continue", "never restart the db"),
        ("For this task:\n- never touch billing/, ever\n- use the blue logo", "never touch billing/, ever"),
        ("Fix the import. Also as a rule we sort with isort, not by hand.", "we sort with isort, not by hand"),
        ("I don't like nested ternaries, avoid them in future", "I don't like nested ternaries, avoid them"),
        ("no use pnpm not npm", "use pnpm not npm"),
        ("update CLAUDE.md so you don't make this mistake again", ""),
        ("never do that again", ""),
        ("that's not what I meant", ""),
        ("crea una regla para que nunca uses sudo", "nunca uses sudo"),
        ("crie uma regra para nunca usar sudo", "nunca usar sudo"),
        ("in Zukunft nicht pushen, ohne mich zu fragen", "nicht pushen, ohne mich zu fragen"),
        ("désormais ne pousse rien sans me demander", "ne pousse rien sans me demander"),
        ("好的。以后不要用 npm，统一用 pnpm", "不要用 npm，统一用 pnpm"),
        ("在 AGENTS.md 里加上：测试统一用 make test 跑", "测试统一用 make test 跑"),
    ],
)
def test_the_statement_is_cut_out(text, statement):
    signal = classify_feedback(text)
    assert signal.label in ("rule", "correction")
    assert signal.statement == statement


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("add a rule to not use npm", "not use npm"),
        ("make a rule against using npm", "against using npm"),
        ("create a rule forbidding you to use sudo", "forbidding you to use sudo"),
        ("add a rule that stops you from using sudo", "stops you from using sudo"),
        ("no, I didn't say use npm", "didn't say use npm"),
        ("remember: no mocks in tests", "no mocks in tests"),
        ("crea una regla para no usar npm", "no usar npm"),
        ("a partir de ahora no use npm en este proyecto", "no use npm"),
        ("de agora em diante não mantenha código morto", "não mantenha código morto"),
        ("ajoute une règle pour ne plus utiliser npm", "ne plus utiliser npm"),
        ("erstelle eine Regel, dass du kein npm verwenden sollst", "kein npm verwenden"),
        ("以后不使用 npm", "不使用 npm"),
    ],
)
def test_cutting_never_turns_a_ban_into_an_order(text, kept):
    assert kept in classify_feedback(text).statement


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("add this to CLAUDE.md", True),
        ("Never use sudo. Add this to CLAUDE.md please.", True),
        ("make a rule for that", True),
        ("remember: we deploy from the release branch only", True),
        ("we use tabs, remember that", True),
        ("añade esto a CLAUDE.md: nunca uses sudo", True),
        ("crea una regla para esto", True),
        ("recuerda que siempre usamos uv", True),
        ("adicione isso ao AGENTS.md: nunca use sudo", True),
        ("crie uma regra para isso", True),
        ("lembre-se: nunca use sudo", True),
        ("schreib das in die CLAUDE.md: niemals sudo verwenden", True),
        ("mach daraus eine Regel", True),
        ("merk dir, dass wir immer uv verwenden", True),
        ("ajoute ça dans CLAUDE.md : n'utilise jamais sudo", True),
        ("crée une règle pour ça", True),
        ("souviens-toi qu'on utilise toujours uv", True),
        ("把这条加到 CLAUDE.md：不要用 sudo", True),
        ("加一条规则，不要用 sudo", True),
        ("记住，永远不要用 sudo", True),
        ("never use sudo", False),
        ("never edit AGENTS.md", False),
        ("always update CLAUDE.md when you add a command", False),
        ("nunca modifiques CLAUDE.md", False),
        ("do you remember the old port?", False),
        ("add a remember me checkbox", False),
        ("不要修改 CLAUDE.md", False),
    ],
)
def test_a_request_to_record(text, wanted):
    assert classify_feedback(text).wants_recorded is wanted


@pytest.mark.parametrize(
    ("text", "repeated"),
    [
        ("I told you to use pnpm", True),
        ("you ignored the rule", True),
        ("you used npm again", True),
        ("why aren't you following AGENTS.md?", True),
        ("CLAUDE.md says to use uv and you ran pip", True),
        ("ya te dije que uses pnpm", True),
        ("ignoraste la regla", True),
        ("eu já falei para usar pnpm", True),
        ("você ignorou a regra", True),
        ("ich habe dir doch gesagt, du sollst pnpm nehmen", True),
        ("du hast die Regel ignoriert", True),
        ("je t'ai dit d'utiliser pnpm", True),
        ("tu as ignoré la règle", True),
        ("我说过要用 pnpm", True),
        ("你没有遵守规则", True),
        ("no, use pnpm not npm", False),
        ("no, I wanted it on the left", False),
        ("never push unless I asked for it", False),
        ("never run that again", False),
        ("you forgot the import", False),
        ("make a rule: never use sudo", False),
        ("nein, ich wollte einen Dialog", False),
        ("不对，我要的是弹窗", False),
    ],
)
def test_a_complaint_of_having_said_it_before(text, repeated):
    signal = classify_feedback(text)
    assert signal.label in ("rule", "correction")
    assert signal.repeated is repeated


@given(
    st.lists(st.sampled_from([*" ".join(LABELLED["rule"] + LABELLED["correction"]).split(), *'.,:?\n"`<>', "remember"]))
)
def test_any_words_in_any_order_give_a_signal(words):
    signal = classify_feedback(" ".join(words), "rejected")
    assert isinstance(signal, MessageClassification)
    assert 0 <= signal.probability <= 1
    assert len(signal.statement) <= 400


@pytest.mark.parametrize(
    ("text", "after", "label"),
    [
        ("pnpm!!", "acted", "correction"),
        ("PYTEST", "failed", "correction"),
        ("ugh, `uv run`!", "acted", "correction"),
        ("pnpm!!", "start", "none"),
        ("pnpm", "acted", "none"),
        ("go!", "acted", "none"),
        ("continue!", "acted", "none"),
    ],
)
def test_a_program_s_name_exclaimed_after_a_call_is_a_correction(text, after, label):
    assert classify_feedback(text, after).label == label
