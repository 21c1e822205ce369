"""Words that say nothing of a text's subject, in lower case and without accents."""

_ENGLISH = """
about above actually after again against ahead all almost already also although always am an and another any anyone
anything anyway are aren as at awesome be because been before being below between both but by can cannot continue cool
could couldn did didn do does doesn doing don done down during each either else enough etc even ever every everything
few for from further get gets getting gonna got great had has hasn have haven having he hello her here hey hi him his
hmm how however if in instead into is isn it its itself just least let lets like ll many may maybe me might more most
much must my myself neither never nice no none nope nor not nothing now of off oh ok okay on once one ones only onto or
other others otherwise our ours out over own per perfect perhaps please pls proceed quite rather re really same shall
she should shouldn since so some someone something sorry still such sure than thank thanks that the their them
themselves then there these they thing things this those though through thx to too under unless until up upon us use
used uses using ve very via want wanted wants was wasn we well were what whatever when whenever where whether which
while who whoever whom whose why will with within without won would wouldn yeah yep yes yet you your yours yourself yup
"""
# Left out of these: what is also a term of software, such as "dos", "os", "com", "ci", "tag" and "pod".
_SPANISH_AND_PORTUGUESE = """
agora ahora al algo ali antes ao aos apenas aqui asi assim bem bien cada como con continua continuar cual cuando da das
de debe deben del depois desde despues deve devem donde el ela ele ella em en entao entre era es esa ese eso essa esse
esta estan estao estas este esto estos eu favor faz foi gracias ha hacer hay haz isso isto ja la las le les lo los mais
mas mi muito muy na nada nao nas ni nos nunca obrigada obrigado onde ou para pela pelo pero pode por porque puede puedes
qual quando que quero quiero se sem sempre ser seu si siempre sigue sim sin sobre solo son su sua sus tambem tambien te
tem tiene todas tu tudo um uma un una uno unos usa usar vale vamos voce ya yo
"""
_GERMAN = """
aber alle alles als auch auf aus bei beim bis bitte danke dann dass dem den denn der des die diese diesen dieser dieses
doch du durch ein eine einem einen einer eines er fur gibt haben hast hat hier ich ihr im immer ist jetzt kann kannst
kein keine keinen mach mal man mir mit muss mussen nach nein nicht nie niemals noch nur ob oder ohne schon sein sich sie
sind soll sollen statt uber und uns unter vom von vor weiter wenn werden wie wieder wir wird wo zu zum zur
"""
_FRENCH = """
alors au aussi aux avant avec ce cela ces cet cette dans doit donc elle est et etre faire fais fait faut il ils jamais
je leur lui mais merci mes moi mon ne non nous oui par pas peut peux plait plus pour qu quand qui sa sans ses sont sur
toi ton toujours tous tout toute toutes tres une utilise utiliser vos votre vous
"""
_RUSSIAN = """
бы был все всегда вы да даваи дальше для до его если есть еще же за из или как когда мне мы на надо не нет никогда но
нужно он она они от по пожалуиста при спасибо так только ты уже что чтобы это этот
"""
_CHINESE_AND_JAPANESE = """
あり いい いま お願 から が がと くだ けて こと この これ ござ さい ざい した して しま する せん その それ ださ てく で
でし です と とう ない に の は はい まし ます ませ も りが を 一下 一个 不是 不能 不要 为什 了 什么 他们 但是 你 你们
使用 可以 吗 吧 呢 和 啊 嗯 因为 在 好 好的 如何 如果 对 就是 已经 帮我 应该 必须 怎么 我 我们 所以 所有 时候 是 是否
没有 然后 现在 的 続け 繼續 继续 行 謝謝 请 谢谢 还是 这个 这些 这样 这里 进行 那个 需要 願い
"""

STOP_WORDS = frozenset(
    f"{_ENGLISH}{_SPANISH_AND_PORTUGUESE}{_GERMAN}{_FRENCH}{_RUSSIAN}{_CHINESE_AND_JAPANESE}".split()
)
