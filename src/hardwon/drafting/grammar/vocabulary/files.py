"""Files that people name in words. Each key is a list of gitignore-style globs."""

from hardwon.drafting.grammar.phrases import by_word, word_set

PYTHON = "*.py"
TYPESCRIPT = "*.ts *.tsx"
SCRIPT = "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.vue *.svelte"
RUST = "*.rs"
GO = "*.go"
RUBY = "*.rb"
JVM = "*.java *.kt"
STYLES = "*.css *.scss *.less"
_OTHERS = "*.c *.h *.cc *.cpp *.cs *.swift *.php *.ex *.dart *.scala *.sh *.hs *.ml *.clj *.erl *.lua *.zig"
SOURCE = f"{PYTHON} {SCRIPT} {RUST} {GO} {RUBY} {JVM} {_OTHERS}"
TESTS = "**/tests/** **/test/** **/__tests__/** test_*.py *_test.* *.test.* *.spec.* *_spec.rb"
ENV = ".env .env.* !.env.example"
# Prose may name what code may not use.
ANY_CODE = "* !*.md !*.mdx !*.mdc !*.rst !*.txt"

LANGUAGES = {
    PYTHON: "python",
    TYPESCRIPT: "typescript, ts",
    "*.js *.jsx *.mjs *.cjs": "javascript, js",
    RUST: "rust",
    GO: "go {code|files}, golang",
    RUBY: "ruby",
    "*.java": "java",
    "*.kt": "kotlin",
    "*.swift": "swift",
    "*.php": "php",
    "*.cs": "c#",
    "*.cc *.cpp *.h *.hpp": "c++",
    STYLES: "css, scss, stylesheets",
    "*.html": "html",
    "*.sql": "sql files",
    "*.sh": "{shell|bash} scripts",
    "*.md": "markdown, md",
    "*.yml *.yaml": "yaml, yml",
    "*.json": "json files",
    "*.jsx *.tsx": "jsx, tsx files, react{| components}",
    "*.jsx *.tsx *.vue *.svelte": "components, componentes, Komponenten, composants, 组件",
    "*.ipynb": "{|jupyter }notebooks",
}
KINDS = {
    TESTS: "{|unit }tests, test {file|files|code|suite}, specs, pruebas, testes, Testdateien, 测试, 測試, テスト",
    " ".join(f"!{glob}" for glob in TESTS.split()): """{production|prod|non test|library|application} code,
        código de {producción|produção}, Produktionscode, Produktivcode, code de production, 生产代码, 本番コード""",
    "*.lock package-lock.json pnpm-lock.yaml bun.lockb go.sum": "lockfile{|s}, lock file{|s}, 锁文件",
    "**/migrations/** **/db/migrate/**": """{|database |db }migrations, migration files, migraciones, migrações,
        Migrationen, 迁移文件""",
    "*.snap **/__snapshots__/**": "snapshots, snapshot files",
    "**/generated/** **/__generated__/** *.generated.* *.gen.* *.pb.go *_pb2.py": "{|auto }generated {file|files|code}",
    ".github/workflows/** .gitlab-ci.yml .circleci/**": """CI {config|configuration|workflow|workflows|pipeline},
        github {workflows|actions workflows}, workflow files""",
    "**/vendor/** **/third_party/**": "vendored {code|files|dependencies}",
    ENV: "env file{|s}, dotenv file{|s}",
    "README*": "readme, readmes",
    "CHANGELOG*": "changelog",
    "*.md *.rst": "documentation files, doc files",
    "**/docs/**": "docs, documentation",
    "/* !/*/": "{|repo |project |repository }root{| folder| directory}, top level {folder|directory}, 根目录",
}
# Folders and files that are known by name alone.
NAMES = word_set("""node_modules dist vendor src Dockerfile Makefile Gemfile Justfile Jenkinsfile LICENSE CODEOWNERS
    __pycache__""")
FOLDERS = word_set("src lib app apps packages pkg internal cmd db config public docs tests test scripts components api")
# Before "folder", these describe it and do not name it.
NOT_FOLDERS = word_set("""current same other another parent working home wrong right correct own empty hidden whole
    entire nested local separate different system temporary existing project user""")
NOT_FILES = word_set("process.env os.env meta.env console.log node.js next.js vue.js and/or ci/cd")
EXTENSIONS = word_set("""py pyi js jsx mjs cjs ts tsx mts vue svelte rs go rb java kt swift php c h cc cpp hpp cs ex
    dart scala sh sql md mdx mdc rst txt json jsonl yaml yml toml ini cfg conf xml html css scss less lock lockb env
    csv proto graphql prisma tf tfstate tfvars snap ipynb pem key sum mod gradle properties plist pbxproj db sqlite
    png svg pdf po pyc bak map gql xcconfig hcl nix lua zig erb""")
BRANCHES = word_set("main master develop trunk")
# A branch's name only where the sentence is about git.
MAYBE_BRANCHES = word_set("dev staging production prod release stable")

# The edits after which a program has to be run again.
CHECKED_FILES = by_word(
    {
        "pytest mypy pyright ruff black flake8 pylint isort tox nox python python3 ty": PYTHON,
        "npm pnpm yarn bun deno jest vitest mocha eslint prettier biome tsc turbo nx playwright": SCRIPT,
        "cargo rustfmt": RUST,
        "go gofmt goimports golangci-lint": GO,
        "bundle rspec rubocop rake rails": RUBY,
        "mvn gradle gradlew mvnw": JVM,
        "dotnet": "*.cs",
        "swift swiftlint xcodebuild": "*.swift",
        "composer phpunit phpstan php": "*.php",
        "mix": "*.ex *.exs",
        "flutter dart": "*.dart",
        "terraform tofu": "*.tf",
        "shellcheck": "*.sh",
    }
)
