"""The words that matter when two titles are compared. All are folded: lower case, with no accents or apostrophes."""

from hardwon.drafting.grammar.phrases import by_word, phrases, word_set

AGAINST = phrases("""never, dont, do not, doesnt, isnt, arent, mustnt, shouldnt, cannot, cant, wont, no longer, not,
    (?<!-)no(?!-), avoid, stop(?= \\w+ing), refrain from, forbidden, banned, prohibited, nunca, jamas, jamais, nao,
    evita, evite, nicht, niemals, nie, kein{|e|en}, vermeide, pas""")
AGAINST_UNSPACED = phrases("不要, 不能, 不得, 不准, 禁止, 严禁, 请勿, 避免, 别, 不, ないで, ない")
RATHER = phrases(
    "instead of, rather than, in place of, en vez de, en lugar de, em vez de, ao inves de, anstatt, statt, au lieu de"
)
# Each is the negation of another word.
NEGATIVE = {
    "disable": "enable",
    "disabled": "enable",
    "disallow": "allow",
    "exclude": "include",
    "forbid": "allow",
    "skip": "run",
}

SLIGHT = word_set("""a an the this that these those it its is are be been was were do does to of in on at for with by
    from into as and or i me my we our you your us always must should shall please ever just all any every each here
    there also instead use uses using used run runs running ran prefer make sure ensure remember need needs have has
    will can when while if then than first before after prior now again anymore really very project repo el la los las
    un una de del en con por para que siempre usa uses usar o os um uma em na sempre y e der die das den dem ein eine
    immer bitte verwende benutze nutze verwenden und mit im le les des du ne toujours utilise utilisez et dans
    avec""")
SLIGHT_UNSPACED = phrases("使用, 总是, 始终, 一定要, 必须, 请, 用, 的, 了, 要, ください, 必ず, を, は")
# What follows one of these says where or when, and is not itself approved or forbidden.
CIRCUMSTANCE = word_set("in on for when while if at during before after inside en dans em im")
FORWARD = word_set("before prior then to into antes vor avant")
BACKWARD = word_set("after from despues depois nach apres")
# One of these more or less changes what a title says.
LIMITING = word_set(
    "only without except unless outside more less max min most least over under above below up down off force"
)
# A project picks one of each, so a rule for one contradicts the same rule for another.
CHOICES = [group.split() for group in phrases("tabs spaces, single double, camelcase snake_case, lowercase uppercase")]
# Both may hold, but a rule for one is not the rule for another.
CONTRARY = [
    group.split()
    for group in phrases("""staging production prod development, start stop, open close, add delete, read write,
        first last, min max, minimum maximum, public private, client server, frontend backend, input output,
        request response, allow deny, true false, < > <= >=""")
]
SYNONYMS = by_word(
    {
        "modify modifying modified change changing touch touching alter": "edit",
        "remove removing": "delete",
        "verify": "check",
        "folder folders dir directories": "directory",
        "deps dep": "dependency",
        "docs": "documentation",
        "db": "database",
        "configuration": "config",
        "env": "environment",
        "var vars": "variable",
        "execute executing": "run",
        "one": "1",
        "two": "2",
        "three": "3",
        "four": "4",
        "five": "5",
    }
)
