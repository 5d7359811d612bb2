"""Words that any request may hold, whatever it is about. Lower case, without accents."""

ENGLISH = """
about above actually after again all almost already also always am an and another any anyone
anything are aren around as at away back be because been before being below between both but by
can cannot could couldn did didn do does doesn doing don done down during each either else even
ever every everything few for from get gets getting give go goes going gonna got had hadn has hasn
have haven having he hello her here hers hey hi him his how however if im in instead into is isn
it its itself just let lets like made make many may maybe me might mine more most much must my
myself need needs never no nor not nothing now of off ok okay on once one only onto or other
others our ours out over own per please pls quite rather really same shall she should shouldn
since so some someone something still such tell than thank thanks that the their theirs them then
there these they thing things this those though through to too under until up upon us very via
want wants was wasn we well were weren what whatever when where whether which while who whom whose
why will with within without won would wouldn yeah yes yet you your yours
"""
PORTUGUESE = """
agora ainda algum alguma ao aos aqui ate com como da das de dela dele depois dos ela ele eles em
entao essa esse esta estao este estou eu favor fazer foi isso isto ja mais mas meu meus minha
minhas muito na nao nas nos num numa obrigada obrigado onde os ou para pela pelo pode por porque
pra preciso qual quais quando que quem quero se sem ser seu sim sobre sua tambem tem tenho um uma
vamos voce
"""
SPANISH = """
ahora al algo con cual cuando del donde el ella en es eso esto estoy gracias hacer hay la las le
lo los mi mis muy necesito pero puedes quiero si su sus tambien tengo tu un una unos ya yo
"""
FRENCH = """
alors au aussi aux avec ce ces cette dans des du elle est et faire il ils je les leur ma mais
merci mes moi mon ne nous oui pas peux pour qu quel quelle qui quoi sa ses sont suis sur toi tout
tres une vous
"""
GERMAN = """
aber als auch auf aus bei bitte danke dass dem den der die diese dieser doch ein eine einem einen
einer fur habe ich ihr ist kann kannst mal mein meine meinen meiner mich mir mit nach nicht noch
nur oder sich sie sind und vom von warum welche wenn wie wir wird zu zum zur
"""
ITALIAN = (
    "anche che chi cosa degli dei della delle di gli grazie ho mia mio nel non piu puoi questo sono"
)
RUSSIAN = """
бы вы да для до его если есть еще же за из или как ли мне мои моя мы на не нет но он она они от по
пожалуиста спасибо так то ты уже что это
"""

STOP_WORDS = frozenset(
    " ".join((ENGLISH, PORTUGUESE, SPANISH, FRENCH, GERMAN, ITALIAN, RUSSIAN)).split()
)
