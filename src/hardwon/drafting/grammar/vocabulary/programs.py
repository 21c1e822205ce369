"""Programs, the words that follow them, and the other ways in which the same command is written."""

from hardwon.drafting.grammar.phrases import by_word, word_set

_SCRIPTS = (
    "dev build start test tests lint format fmt check typecheck type-check deploy clean release serve watch e2e ci"
)
_TARGETS = f"{_SCRIPTS} install all generate codegen migrate docs publish verify run up down reset seed coverage proto"

SUBCOMMANDS = {
    program: word_set(words)
    for program, words in by_word(
        {
            "git": """add am apply bisect blame branch checkout cherry-pick clean clone commit config diff fetch
                filter-branch filter-repo gc grep init log merge mv pull push rebase reflog remote reset restore revert
                rm show stash status submodule switch tag update-ref worktree pop drop clear origin""",
            "npm pnpm yarn bun": f"""{_SCRIPTS} install i add remove uninstall update upgrade run exec dlx x publish
                link audit fix init version cache create""",
            "pip pip3 pipx": "install uninstall freeze list download",
            "uv": "add remove sync lock run pip install venv tool build publish",
            "poetry pdm pipenv conda mamba hatch": "add remove install update lock run shell build publish create",
            "cargo": "add build check clean clippy fmt install nextest publish run test update bench doc fix",
            "go": "build fmt generate get install mod tidy vendor run test vet",
            "docker podman docker-compose": """build compose exec kill prune pull push rm rmi run stop system volume
                image container network up down restart""",
            "kubectl oc": "apply create delete drain edit exec get patch rollout restart scale",
            "helm": "install upgrade uninstall delete rollback lint",
            "terraform tofu terragrunt": "apply destroy plan init import state rm fmt validate taint force-unlock",
            "pulumi cdk sam serverless": "up deploy destroy remove",
            "gh glab": "pr mr issue release repo create merge close delete comment edit api workflow run",
            "make just task rake mise nx turbo gradle gradlew mvn": f"{_TARGETS} package assemble",
            "prisma drizzle-kit supabase": "db push pull migrate reset dev deploy generate seed",
            "rails": "generate server console test",
            "alembic": "upgrade downgrade revision",
            "python python3": "install migrate makemigrations runserver flush test",
            "php": "artisan migrate test",
            "ruff biome deno": "check format lint fmt test task run",
            "apt apt-get brew dnf yum apk gem": "install remove upgrade update add purge",
            "bundle composer": "install update exec add require",
            "dotnet swift flutter dart mix": "build test run format publish clean analyze pub get",
            "systemctl service": "start stop restart enable disable",
            "aws gcloud az": "s3 rm sync deploy delete",
            "vercel netlify fly flyctl firebase wrangler heroku": "deploy publish",
            "next vite expo": "dev build start",
            "pre-commit prek golangci-lint": "run install",
            "playwright cypress": "test install run open",
        }
    ).items()
}

# Programs that are also everyday words: one counts only where the sentence treats it as a program.
EVERYDAY = word_set("""make just go find cat head tail less sort cut kill touch top watch sleep echo task next black
    cargo bundle service mix swift dart fly tree node screen mount tar zip ping rake helm hatch gem brew serverless
    expo shutdown reboot nano fd bat ack ty python ruby perl java php git docker bash sh rails""")
PROGRAMS = (
    frozenset(SUBCOMMANDS)
    | EVERYDAY
    | word_set("""npx bunx pnpx uvx nvm fnm volta corepack ts-node tsx tsc eslint prettier jest vitest mocha webpack
        nodemon lerna pm2 pytest tox nox mypy pyright flake8 pylint isort autopep8 yapf virtualenv easy_install twine
        python2 rustfmt rustc gofmt goimports rspec rubocop phpunit phpstan shellcheck cmake ctest bazel xcodebuild
        swiftlint rm rmdir mv cp ln dd chmod chown sudo su doas pkill killall grep egrep rg ripgrep ag awk jq yq xargs
        wget curl ssh scp rsync vim vi emacs tmux nohup crontab psql mysql sqlite3 mongosh redis-cli dropdb
        ansible-playbook cd ls sed zsh printenv netstat ifconfig lsof mkfs pushd asdf mise pyenv rbenv rvm sdkman
        direnv rye pip-compile pip-sync pipreqs oxlint tslint stylelint dprint rollup esbuild parcel babel gulp grunt
        karma jasmine nyc husky ng nest astro storybook flyway liquibase knex dbt mongo pg_dump pg_restore createdb
        minikube kustomize k9s istioctl eksctl argocd ansible packer vagrant gsutil doctl railway eas fastlane xcrun
        adb sbt lein cabal zig gcc clang clang-format ninja meson rustup staticcheck buf protoc svn hg lazygit nvim
        htop eza exa httpie telnet nmap openssl gpg socat truncate shred unzip pacman snapcraft choco winget
        powershell pwsh launchctl journalctl iptables django-admin uvicorn gunicorn celery jupyter nosetests pylance
        bandit autoflake pyupgrade mvnw bazelisk""")
)

# What starts another program: the next word is that program, whatever it is.
STARTERS = word_set("sudo npx bunx pnpx uvx xargs nohup")
RUNNERS = (
    "uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "pnpm exec", "bundle exec", "python -m", "python3 -m",
    "npx", "bunx",
)  # fmt: skip
SCRIPT_RUNNERS = word_set("npm pnpm yarn bun")
# What these do themselves; any other word names a script, with or without `run`.
NOT_SCRIPTS = word_set("""install i ci add remove rm uninstall update upgrade up run exec dlx x publish link unlink
    audit init version cache create view list ls global pack why outdated dedupe prune config store info login""")
# Their plain words are files, in any order.
FILE_PROGRAMS = word_set(
    "rm rmdir cat less head tail sed chmod chown mv cp touch prettier black eslint source vim nano"
)

# Programs that do the same job, so that choosing one rejects the others.
RIVALS = tuple(
    tuple(group.split())
    for group in (
        "npm yarn pnpm bun",
        "pip uv poetry pipenv conda pdm",
        "npx bunx pnpx",
        "grep rg ripgrep ag ack",
        "find fd",
        "jest vitest mocha",
        "black ruff autopep8 yapf",
        "flake8 pylint ruff",
        "mypy pyright ty",
        "eslint biome",
        "prettier biome",
        "docker podman",
        "terraform tofu",
        "curl wget",
        "python python3",
        "node bun deno",
    )
)
# Only among these is "only X" taken to ban the others.
PACKAGE_MANAGERS = RIVALS[:2]
TEST_COMMANDS = word_set("pytest jest vitest mocha rspec phpunit tox nox ctest test tests nextest unittest")
LINT_COMMANDS = word_set("lint eslint ruff flake8 pylint clippy rubocop golangci-lint biome")

# The start of a command, then words that mean the same there.
SAME_WORDS = {
    "": ("pip|pip3", "python|python3", "grep|egrep|fgrep", "rg|ripgrep", "vim|vi", "gradle|gradlew", "mvn|mvnw"),
    "git push": ("--force|-f", "--delete|-d"),
    "git add": ("-A|--all", "-f|--force", "-u|--update"),
    "git commit": ("--no-verify|-n", "-a|--all", "-m|--message", "-s|--signoff"),
    "git clean": ("-f|--force",),
    "git rebase": ("-i|--interactive",),
    "git checkout": ("-f|--force",),
    "gh pr create": ("--draft|-d",),
    "git pull": ("--rebase|-r",),
    "npm": ("install|i|add", "uninstall|remove|rm|un", "update|up|upgrade", "test|t", "-g|--global", "-f|--force"),
    "pnpm": ("install|i", "remove|rm|uninstall", "update|up|upgrade", "-g|--global"),
    "bun": ("install|i", "-g|--global"),
    "yarn": ("upgrade|up",),
    "pip": ("-U|--upgrade", "-e|--editable"),
    "cargo": ("test|t", "build|b", "run|r", "check|c", "--release|-r"),
    "rm": ("-r|-R|--recursive", "-f|--force"),
    "chmod": ("-R|--recursive", "777|0777"),
    "sed": ("-i|--in-place",),
    "kill": ("-9|-KILL|-SIGKILL",),
    "docker": ("-v|--volumes", "-a|--all", "-f|--force", "-d|--detach"),
    "docker-compose": ("-v|--volumes", "-d|--detach"),
    "kubectl": ("namespace|namespaces|ns", "pod|pods|po"),
    "terraform": ("-auto-approve|--auto-approve",),
    "curl": ("-k|--insecure",),
    "rails": ("server|s", "console|c", "generate|g"),
}
# Other ways to do all that a command does.
ALSO = {
    "git push --force": ("git push ... +*",),
    "git push -f": ("git push ... +*",),
    "pip": ("python* -m pip",),
    "pip3": ("python* -m pip",),
}
# Whose long options take one dash, so that `-name` is not four short ones.
ONE_DASH = word_set("find go terraform tofu terragrunt java xcodebuild mvn ffmpeg")
# A flag that is named alone belongs to these commands.
FLAG_OWNERS = {
    "--no-verify": ("git commit", "git push"),
    "--amend": ("git commit",),
    "--no-gpg-sign": ("git commit",),
    "--allow-empty": ("git commit",),
    "--force-with-lease": ("git push",),
    "--release": ("cargo",),
    "--hard": ("git reset",),
    "--legacy-peer-deps": ("npm",),
    "--break-system-packages": ("pip",),
    "-auto-approve": ("terraform",),
    "--auto-approve": ("terraform",),
    "--privileged": ("docker",),
}

# The subcommands that install, which are all that "don't install with it" bans.
INSTALLS = by_word(
    {
        "pip pip3 pipx brew apt apt-get gem conda pipenv": "install",
        "npm": "install, ci",
        "pnpm yarn bun poetry cargo": "install, add",
        "uv": "add, sync, pip install",
    }
)
# What a program does to files, where that is all it does.
FILE_JOBS = by_word(
    {
        "cat head tail less bat": "read",
        "rm rmdir shred": "delete",
        "vim vi nano emacs nvim": "edit write read",
        "touch": "create",
        "black prettier autopep8 yapf isort gofmt": "edit",
    }
)
# Those that are given a number. After any other, it is a version: "Node 16".
TAKE_NUMBER = word_set("chmod kill sleep")
# Their tasks have any name. After any other program, a plural is prose: "run pre-commit hooks".
TASK_RUNNERS = SCRIPT_RUNNERS | word_set("make just task rake mise nx turbo gradle gradlew mvn")

# How words begin that only say what a program or a piece of code is for: "never use grep to search" bans no less than
# "never use grep".
PURPOSES = by_word(
    {
        "npm yarn pnpm bun pip pip3 uv poetry pipenv conda brew apt apt-get gem cargo": """instal packag depend deps
            manag librar modul script python javascript js node paquet pacot paket abhangig gerenci gestion gerer 安装
            依赖 包 管理 インストール パッケージ""",
        "grep egrep find ack ag rg": "search find look text busca busqu such cherch recherch procur 搜索 查找 検索",
        "pytest jest vitest mocha unittest rspec test": "test unit suite runner prueba 测试 テスト",
        "black prettier autopep8 yapf isort gofmt": "format sort import python 格式化",
        "flake8 pylint eslint ruff biome": "lint format python",
        "mypy pyright tsc": "typecheck checking checker",
        "python python3 node ts-node": "script python program interpreter",
        "cat head tail less": "view inspect show display",
        "curl wget axios requests fetch urllib": "http download fetch api request network client",
        "print console.log console println fmt.println fmt.print system.out.println puts": """log debug depur
            日志 调试 打印 ログ デバッグ""",
        "moment dayjs": "date time handl pars format",
        "os.path": "path handl manipul",
        "any": "escape hatch",
        "var": "variable declar",
        "docker docker-compose podman": "container",
        "kill pkill killall": "process kill",
        "add": "stag",
        "build make webpack": "build compil bundl",
        "cd": "navigat",
    }
)
