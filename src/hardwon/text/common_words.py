"""How little a word says about its subject. A few rules are too small a corpus to tell, so these lists do."""

# Found in requests of every kind.
GENERIC = """
able add adicionar agregar ajouter allow anadir andern answer app application apply approach archivo arquivo ask avoid
back bad based begin best better big bit bring call cambiar case cause change check clear code codebase codigo come
correct crear create creer criar current datei day default define detail different direct directly easy edit end ensure
entire erstellen exact exactly example exist existing expect explain far feel fichier file find fine finish first five
fix follow fonction found four full funcao funcion function funktion general give given go goes going gone good hand
handle happen hard help high idea implement implementation important include including inside instance issue item keep
kind know large last later leave left line list little live long look looks lot low made make making matter mean mention
method minute miss missing move mudar name necessary need neu neue new next note nouveau novo nuevo number old open
option part pass people person pick place point possible prefer present previous problem program project projekt projet
projeto proper properly provide proyecto put question read ready real reason recent related remember remove repo
repository require result return right rule run running said say second see seem set several short show side simple
simply single small sort specific start stay step stop stuff suggest support take task tell ten think third three time
today top tried try turn twice two type understand unless update user usual value way whole word work working write
writing written wrong year ァイ イル コー ファ ード 一些 不同 代码 作成 使う 使用 修改 修正 内容 出现 函数 创建 功能
場合 增加 处理 変更 实现 実行 実装 当前 必ず 必要 执行 文件 方式 方法 检查 添加 用户 直接 看看 確認 表示 运行 追加 通过
関数 问题 项目
"""

# Everyday words, and words of software that have several senses or turn up in every field.
EVERYDAY = """
absolute accept access account across act action active actual address adjust advance afternoon afterwards age agent ago
agree air algorithm alone along alphabetical alternative amount analyse analysis annoying apart appear area argument
around array arrive art article aside assign assume attach attempt attribute author auto automatic automatically
available average away background balance ball ban bar bare base basic batch become behave behaviour behind believe
belong beside beyond bill binary bind black blank blind block blue board body book boolean boss bother bottom bound
boundary box break brief broad broke broken budget build built bunch burn business busy buy byte calculate caller came
cancel cap capital capture car card care careful carry cat catch category center central certain chain chance channel
chapter char character chat cheap child choice choose chunk circle city claim class classic clean click client clock
close cold colleague collect collection column combine command comment common company compare complain complete complex
complexity compose compute computer concept concern concise condition confirm conflict confuse connect connection
consider consistent constant construct constructor consume consumer contact contain content context contract control
convention conversation conversion convert copy core corner cost count counter country couple course cover critical
cross custom customer cut cycle daily damage dangerous dark data date dead deal decide decision declare deep definition
degree delay delete deliver demo depend depth describe description design destroy determine dev develop developer
development device dict dictionary die diff difference difficult digit dinner direction directory disable discover
discuss display distance divide dog domain door double doubt draft draw drink drive driver drop dry due dump duplicate
duration earlier early earth eat edge editor effect effort element empty enable engine english enter entry equal error
escape especially estimate evening event everyone everywhere evidence except exclude execute exit expand expensive
experience expire explanation explicit explicitly explore export expose expression extend extension external extra
extract eye face fact factor factory fail failure fair fall false family fast faster favourite feature feed feedback
fetch field fight figure fill filter final finally fire fit fixed flag flat flatten flip float floor flow fly focus fold
folder food force forget form format forward frame free freeze frequent fresh friday friend front fun future game gap
generate generic global goal graph green grey grid ground group grow guard guess guide half handler hang happy hardware
hash head header health heap hear heavy height held helper hidden hide highlight hint history hit hold holiday home hook
hope host hot hour house huge human hundred id identify ignore image imagine immediately impact implicit import improve
increase increment independent index individual info information initial inline inner input insert inspect install int
integer intend interest interface internal interval interview introduce invalid invent invert investigate invoke involve
iterate job join jump key keyboard keyword kid kill label lack land language laptop late latest launch law layer lead
leak learn leaves legacy length lesson letter level lie life lift light limit linear link listen literal load local
locally locate location lock logic logical loop lose loss lost loud love lower lunch machine magic main maintain major
man manage manager manual manually map mark market master match math matrix max maximum measure media medium meet
meeting member memory menu merge mess message middle million min mind minimal minimum minor mistake mix mod mode model
modern modify module moment monday month monthly morning mount mouse movie multi multiple multiply music native natural
near nearest negative neighbour nest network night nobody node noise normal normalise notice null object obvious occur
odd offer office official often operate operation operator optional order ordinary organise origin original outer
outline output outside overall overview overwrite owner pack page pair panel paper paragraph parallel param parameter
parent parse parser partial particular party past paste patch path pattern pause peer pending percent perform period
permanent personal phase phrase piece pin pipe plain plan plane plant platform play player plus poem policy poor pop
popular position positive post power practice precise prefix prepare preserve press pretty prevent preview primary prime
primitive principle print prior priority private probably process produce product profile progress promise prompt
property propose protect prove provider public publish pull pure purpose push quality query queue quick quickly quiet
quit quote race raise random range rank rare rate raw reach reader reading receive recipe recommend record recover
recursion recursive red redo reduce refer reference reflect refresh refuse region register regular reject relation
relative relevant reload rely remain remind remote rename render repeat replace reply report represent request research
reserve reset resolve resource respect respond response rest restart restore restrict resume retain reuse reverse review
rewrite rich rid ring rise risk road role roll room root rotate rough round routine row runner safe safety sample save
scale scan scenario scene school science scope score scratch screen script search season section seed select selection
self sell send sense sensitive sent sentence separate sequence serial series serious serve server service session
setting settle setup shape share shared sheet shell shift ship shop shortcut shot shown shut sign signal signature
significant silent silently similar simulate site situation six size skill skip sleep slice slide slight slot smart
smooth social soft software solid solution solve somewhere song soon sound source space speak special specify speed
spell spend spin split sport spot spread spring square stable stack staff stage stale stand standard star state
statement static status stick stock storage store story straight strange strategy stream street strict strictly string
strip strong struct structure stuck student study style sub subject submit succeed success successful suffix suit sum
summarise summary supply suppose surface swap switch symbol sync syntax system tab table tag tail talk target teach team
technical temp template temporary tend term terminal text theory thought thousand thread threshold throw tidy tie tiny
tip title tmp together toggle token tomorrow tone tonight tool topic total touch tour toward town trace track trade
traffic trail train transfer transform trap travel treat tree trick trigger trim trip trouble true trust truth tune
tuple tweak typical typo ugly unclear underlying undo unexpected unique unit unknown unnecessary unrelated unused upper
usage useful util utility valid var variable variant various vary vector verbose verify version video view visible visit
visual voice volume wait wake walk wall warm warn warning waste watch water weak weather web week weekend weekly weight
weird welcome went wheel white wide width wild win window wire wise wish wonder worker world worry worse worst worth
wrap wrapper wrote yellow yesterday yield young zero zone
"""

# They name a subject, but so wide a one, and so often in passing, that in a long text they need company.
BROAD = """
api backend branch bug button cli component config configuration configure database db doc document documentation env
environment frontend git github js json markdown md py python readme test ts ui url validate validation workflow yaml
"""
