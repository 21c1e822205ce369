"""Commands that people name in words. Each key is what the words mean: commands, with `;` between them."""

# Said as verbs, so "never commit" needs no "run".
ACTS = {
    "git commit": """commit, commits, committing, commiting, committed, auto commit{|ting},
        {create|creating} {|a }commit{|s}, commitear, commitees, commitea, commitar, comitar, commite, commitez,
        commiter, committer, committe, committen, committest, 提交, コミット""",
    "git push": """push, pushes, pushing, pushed, pushear, pushees, pushe, pushen, pushst, pusher, pushez, pousse,
        poussez, pousser, subas, 推送, 推, プッシュ""",
    "git push --force": """force push{|es|ing|ed|en|e|er}, forcepush{|ing}, push{|ing} force, forced push{|es},
        push {forzado|forçado|forcé}, {fuerces|forzar|force|forçar} {el|o|le} push, 强制推送, 强推, 強制推送,
        {强制|強制} push, {強制|フォース}プッシュ""",
    "git commit --amend": "amend, amends, amending, amended, amend{|ing} {|a |the |my }{|previous |last }commit{|s}",
    "git rebase": "rebase, rebases, rebasing, rebasen, 变基, リベース",
    "git rebase -i": "interactive rebas{e|es|ing}",
    "git merge": "merge, merging, mergen, mergear, 合并, マージ",
    "git stash": "stash, stashing",
    "git cherry-pick": "cherry pick{|s|ing}",
    "git reset --hard": "hard reset{|s|ting}",
    "git commit --no-verify; git push --no-verify": """{skip|skipping|bypass|bypassing|disable|disabling|circumvent}
        {|the |any }{|git |pre commit |commit }hook{|s}, {skip|skipping|bypass|bypassing} pre commit{| checks}""",
    "gh pr create": """{open|opening|create|creating|submit|submitting|raise|raising|make|making|file|filing}
        {|a |the |any }{PR|PRs|pull request|pull requests}, {abrir|crear|criar|ouvrir|créer} {un|um|une|el|o} PR""",
    "gh pr merge": "{merge|merging} {|a |the |any |your own }{PR|PRs|pull request|pull requests}",
    "gh release create": "{create|creating|publish|publishing|cut} {a release|releases}",
    "git checkout -b; git switch -c": "{create|creating} {|a }{|new }branch{|es}",
    "git branch -d|-D|--delete; git push --delete": "{delete|deleting} {|a |any }branch{|es}",
    "git push --tags|--follow-tags": "{push|pushing} {|any |the }tags",
    "git tag *": "{create|creating} {|a }{|git }tag{|s}",
    "npm publish; pnpm publish; yarn publish": "{publish|publishing} {|the package |packages }to npm",
    "npm install -g; pnpm add -g; yarn global add": """
        {install|installing} {|npm }{packages|anything|things|tools|dependencies} globally, global {|npm }installs""",
    "npm install *; pnpm add; yarn add; bun add; pip install *; uv add; poetry add; cargo add; go get *": """
        {add|adding} {|a |any }{|new }{dependency|dependencies|deps|packages|libraries},
        {install|installing} {|a |any }new {dependency|dependencies|deps|package|packages|libraries},
        new {dependencies|deps}, {install|installing} {|any }{packages|dependencies}""",
    "npm run dev; pnpm dev; yarn dev; bun dev": """{start|starting|run|running|launch|restart} {the|a}
        {dev|development} server""",
    "git add -A; git add .": "{stage|staging} {everything|all files}",
    "sed -i": "{use|using} sed {to edit|for editing|to modify|for edits}, {edit|editing} files {with|using} sed",
}
# Commands that an act's patterns would match, though they are not that act.
NOT_THE_ACT = {
    "pip install *": ("pip install -r", "pip install -e"),
    "git tag *": ("git tag -l|--list",),
    "git rebase": ("git rebase --abort",),
    "git merge": ("git merge --abort",),
    "git stash": ("git stash list|show",),
}

# What only a pattern over the whole line can say: (pattern, example) and the words for it.
LINES = {
    (r"\b(curl|wget)\b[^|;&]*\|\s*(sudo\s+)?(ba|z)?sh\b", "curl -fsSL https://example.com/install.sh | sh"): """
        {pipe|piping} {curl|wget|downloads|scripts} {to|into} {|a |the }{sh|bash|shell}, curl pipe {sh|bash}""",
    (r"&&", "cd web && ls"): "{chain|chaining} {|shell }commands",
}
PIPING = "{pipe|piping} {|it |output |the output |command output |test output |anything |commands }{to|into|through}"

# Advice about these is best read just before the command that it concerns.
OCCASIONS = {
    "git commit": """commit message{|s}, commit subject{|s}, commit title{|s}, conventional commit{|s}, commit format,
        mensaje{|s} de{|l| los} commit{|s}, mensage{m|ns} {de|do} commit, commit nachricht{|en}, commitnachricht{|en},
        message{|s} de commit, 提交信息, 提交消息, 提交说明, commit {信息|消息}, コミットメッセージ""",
    "gh pr create": "{PR|pull request} {title|titles|description|descriptions|body|bodies}",
    "git checkout -b; git switch -c": "branch name{|s}, branch naming, name {|new |your }branches",
}
