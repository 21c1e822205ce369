"""The words by which a daily log tells of debugging, a lesson, feedback or a new capability.

Each is a regular expression over lower-case text without accents, in English, Spanish, Portuguese, German, French,
Italian, Dutch, Polish, Turkish, Russian, Chinese, Japanese and Korean. A few emoji serve as labels in any language. The
first kind that fits wins.
"""

# What a heading, or a label before a colon, calls the text that it introduces.
LABELS = {
    "rule": r"""rules?|reglas?|regras?|regeln?|regles?|regol[ae]|regels?|zasad[ay]|kural(?:lar)?
        |правил[оа]|规则|規則|ルール|규칙""",
    "lesson": r"""lessons?|learn(?:ings?|ed|t)|til|takeaways?|insights?|gotchas?|pitfalls?|note to self|next time
        |remember|discover(?:y|ies)|leccion(?:es)?|aprendizajes?|aprendid[oa]s?|aprendi|licao|licoes|aprendizados?
        |aprendizage[mn]s?|erkenntnis(?:se)?|lektion(?:en)?|gelernt|lehren?|merke|lecons?|appris|apprentissages?
        |enseignements?|retenir|lezion[ei]|lessen|geleerd|inzichten|lekcj[ae]|wnios(?:ek|ki)|ders(?:ler)?
        |ogrenilen(?:ler)?|урок|вывод|инсайт|교훈|배운|깨달|気づき|学んだ|教训|教訓|经验|經驗|心得|学到|收获|学び""",
    "debugging": r"""problems?|fix(?:es|ed)?|bugs?|bugfix(?:es)?|debug(?:ging|ged)?|errors?|issues?|blockers?|incidents?
        |mistakes?|failures?|cause|solutions?|workarounds?|troubleshooting|symptoms?|went wrong|problemas?|errores
        |solucion(?:es)?|causa|arreglos?|fallos?|depuracion|erros?|solucao|solucoes|correcao|correcoes|falhas?|depuracao
        |problemes?|fehler\w*|losung(?:en)?|ursache|behoben|erreurs?|correctifs?|bogues?|debogage|pannes?|problemi
        |soluzion[ei]|error[ei]|proble(?:em|men)|oplossing(?:en)?|fout(?:en)?|oorzaak|problemy|bł[ea]dy?|rozwiazani[ae]
        |przyczyna|sorun(?:lar)?|hata(?:lar)?|cozum|проблем|ошибк|исправлени|причин|отладк|문제|오류|에러|버그|해결|원인
        |问题|問題|错误|錯誤|故障|修复|解决|原因|调试|排查|踩坑|エラー|解決|不具合""",
    "feedback": r"""feedback|corrections?|preferences?|user said|comentarios?|retroalimentacion|preferencias?
        |ruckmeldung(?:en)?|kritik|retours?|geri bildirim|обратная связь|отзыв|замечани|피드백|反馈|反饋|纠正
        |フィードバック""",
    "capability": r"""capabilit(?:y|ies)|new (?:tools?|skills?|abilit(?:y|ies))|capacidad(?:es?)?|nuevas? herramientas?
        |novas? ferramentas?|habilidad(?:es?)?|fahigkeit(?:en)?|neue[sr]? (?:tools?|werkzeuge?)|capacites?|nouvel outil
        |nouveaux outils|nieuwe (?:tools?|vaardigheden)|nowe (?:narzedzi[ae]|umiejetnosci)|yeni yetenek(?:ler)?
        |новые (?:возможности|навыки|инструменты)|새(?:로운)? (?:기능|도구)|新能力|新技能|新工具|新功能|新機能""",
}
# For a line or heading that opens with one, and whose words say nothing.
EMOJI = {"💡": "lesson", "🎓": "lesson", "🧠": "lesson", "🐛": "debugging", "🐞": "debugging", "🩹": "debugging"}

# What a sentence says of itself, wherever it stands.
PHRASES = {
    "lesson": r"""learn(?:ed|t)|lessons?|til|turn(?:s|ed) out|reali[sz]ed|discovered|found out|next time|note to self
        |from now on|going forward|key insight|the trick (?:is|was)|aprendi(?:mos)?|descubri(?:mos)?|la proxima vez
        |leccion|a partir de (?:ahora|agora)|aprendemos|descobri(?:mos)?|da proxima vez|licao|gelernt|herausgefunden
        |nachste[ns] mal|ab jetzt|erkenntnis|appris|decouvert|la prochaine fois|desormais|lecon|imparato|geleerd
        |volgende keer|nauczył[ea]m|nastepnym razem|okazało sie|ogrendim|выяснил|оказалось|в следующий раз|배웠|알게 되
        |学到|教训|教訓|下次|以后要|以后不要|记住|意识到|学んだ|次回から""",
    "debugging": r"""fixed|debug(?:ged|ging)|root cause|the (?:problem|issue|bug|fix|cause|culprit|error) (?:was|is)
        |caused by|failed|failing|crashed|broke|resolved|solved|workaround|tracked down|figured out|mistakes?
        |accidentally|arregl(?:e|ado|amos)|corregi(?:do|mos)?|solucion(?:e|ado|amos)|resuelto|depure|fallo|fallaba
        |el (?:problema|error) era|corrigi(?:do|mos)?|consertei|resolvi(?:do)?|falhou|falhava|o (?:problema|erro) era
        |causa raiz|behoben|gelost|repariert|gefixt|fehlgeschlagen|absturz|abgesturzt|ursache war|(?:fehler|problem) war
        |schlug .{0,40} fehl|corrigee?s?|resolue?s?|repare|echoue|echouait|le probleme (?:etait|venait)|risolto|opgelost
        |naprawi(?:ł[ea]m|ono)|duzelt(?:tim|ildi)|исправил|починил|причина была|수정했|해결했|실패|修复|解决了|排查|调试
        |报错|失败|崩溃|原因是|修正|失敗""",
    "feedback": r"""feedback|(?:user|he|she|they|owner|boss|client) (?:said|says|prefers?|complained|wants?|liked|loved
        |disliked|asked me (?:not )?to|was (?:un)?happy|was frustrated)|told me|corrected me|praised|complained
        |(?:usuari[oa]|cliente) (?:dijo|prefiere|pidio|disse|prefere|pediu|reclamou)|me (?:corrigio|corrigiu|dijo|disse)
        |(?:be)?nutzer(?:in)? (?:sagte|meinte|will|mochte|bevorzugt|wunscht)|ruckmeldung|mich korrigiert
        |utilisat(?:eur|rice) (?:a dit|prefere|a demande|veut)|m'a (?:dit|demande)
        |用户(?:说|反馈|希望|要求|喜欢|指出)|反馈""",
    "capability": r"""can now|now (?:able to|supports?|can)|new (?:tool|skill|capability|ability|integration)
        |for the first time|(?:built|created|wrote|installed) an? (?:new )?(?:\w+ )?(?:script|tool|skill)
        |ahora (?:puedo|podemos|puede)|nueva herramienta|agora (?:posso|consigo|podemos)|nova ferramenta
        |(?:kann|konnen) (?:ich |wir )?(?:jetzt|nun)|neues (?:tool|werkzeug)|(?:peux|peut|pouvons) maintenant
        |nouvel outil|现在可以|现在能|学会了|新工具|新技能""",
}

# How an order begins, and how a sentence that only looks like one does.
ORDERS = r"""never|always|do not|don't|avoid|make sure|remember to|(?:we|i|you) (?:must|should (?:never|always))|nunca
    |siempre|sempre|jamas|jamais|evita(?:r)?|evite[rz]?|no (?:usar|uses|hacer|hagas)|nao (?:usar|use|fazer|faca)|nie
    |niemals|immer|toujours|ne (?:pas|jamais)|ne \w+ jamais|il faut|non (?:usare|fare)|nooit|altijd|nigdy|zawsze|asla
    |her zaman|никогда|всегда|нельзя|절대|항상|絶対に|必ず|永远不要|不要|千万|绝不|禁止|务必|必须|一定要|切勿"""
NO_ORDERS = r"""never mind
    |(?:never|always) (?:\w*[^e\s]ed|got|heard|saw|seen|had|been|did|found|knew|thought|came|went|was)
    |always (?:nice|good|fun|a|the)|(?:do not|don't) (?:know|think|have|see|remember|understand)|immer noch
    |toujours pas|nunca (?:habia|llego|tinha|chegou)"""
# A report that there is nothing to report.
NOTHING = r"""(?:no|none|nothing|zero|nada|ningun[oa]?|sin|nenhuma?|sem|keine?r?|nichts|aucune?|rien|pas de)
    (?: (?:new|major|to|nuevo|novo|neues?|a|de))?(?: \w+)?(?: (?:today|so far|yet|found|hoy|hoje|heute|aujourd'hui))?
    |n/a|tbd|todo|无|没有\w{0,4}|暂无\w{0,4}|なし|geen|brak|yok|нет|없음"""
