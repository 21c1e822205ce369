"""Pieces of code that need a better pattern than their own spelling."""

from typing import NamedTuple

from hardwon.drafting.grammar.phrases import by_word, word_set
from hardwon.drafting.grammar.vocabulary.files import GO, JVM, PYTHON, RUBY, RUST, SCRIPT, STYLES, TYPESCRIPT


class Construct(NamedTuple):
    names: str
    pattern: str
    example: str
    files: str = ""


# Not a method of the same name, nor the end of a longer name.
CALL = r"(?m)(^|[^\w.]){}\("

CONSTRUCTS = (
    Construct(
        "explicit any, : any, any type{|s}, {type|tipo|typ} any",
        r"(:\s*|\bas\s+|<|\|\s*|\btype \w+ = )any\b\s*([^\w\s]|as\b|\n|$)|,\s*any>",
        "let x: any = 1",
        TYPESCRIPT,
    ),
    Construct("as any", r"\bas\s+any\b", "const y = x as any", TYPESCRIPT),
    Construct("ts ignore, @ts ignore", r"@ts-ignore\b", "// @ts-ignore", SCRIPT),
    Construct("ts nocheck, @ts nocheck", r"@ts-nocheck\b", "// @ts-nocheck", SCRIPT),
    Construct("ts expect error, @ts expect error", r"@ts-expect-error\b", "// @ts-expect-error", SCRIPT),
    Construct("eslint disable", r"\beslint-disable", "// eslint-disable-next-line", SCRIPT),
    Construct("console.log{|s}, console log{|s}", r"\bconsole\.log\b", "console.log(x)", SCRIPT),
    Construct("debugger", r"(?m)^\s*debugger\b|\bdebugger;", "debugger;", SCRIPT),
    Construct("var", r"(?m)(^|[;({])\s*var\s+[\w{\[$]", "var x = 1", SCRIPT),
    Construct("enum, enums", r"\benum\s+\w+\s*\{", "enum Colour { Red }", TYPESCRIPT),
    Construct("default export{|s}, export default", r"\bexport\s+default\b", "export default App", SCRIPT),
    Construct("require", CALL.format("require"), 'const fs = require("fs")', SCRIPT),
    Construct("alert", r"\balert\(", 'alert("saved")', SCRIPT),
    Construct("==, loose equality", r"[^=!<>]==[^=]", "if (a == b) {}", SCRIPT),
    Construct(
        ".only, {it|test|describe}.only, focused tests", r"\b(it|test|describe)\.only\b", 'it.only("x", f)', SCRIPT
    ),
    Construct("non null assertion{|s}", r"[\w)\]]![.;,)\[]", "user!.name", TYPESCRIPT),
    Construct(
        "inline style{|s}", r"""\bstyle=(\{\{|")""", '<p style={{ color: "red" }} />', "*.jsx *.tsx *.vue *.html"
    ),
    Construct("class components", r"\bextends\s+(React\.)?(Pure)?Component\b", "class A extends Component {}", SCRIPT),
    Construct("!important", r"!important\b", "a { color: red !important }", f"{STYLES} *.vue *.svelte"),
    Construct("print, prints", CALL.format("print"), "print(x)", PYTHON),
    Construct("eval", CALL.format("eval"), "eval(text)", f"{PYTHON} {SCRIPT} {RUBY} *.php"),
    Construct("exec", CALL.format("exec"), "exec(text)", PYTHON),
    Construct("sleep, sleeps", r"\b[sS]leep\(", "time.sleep(1)"),
    Construct("breakpoint", CALL.format("breakpoint"), "breakpoint()", PYTHON),
    Construct("assert, asserts", r"(?m)^\s*assert\s", "assert x", PYTHON),
    Construct("global", r"(?m)^\s*global\s+\w", "global count", PYTHON),
    Construct("bare except{|s|:}, {naked|blanket} except{|s}", r"\bexcept\s*:", "except:", PYTHON),
    Construct("type: ignore, type ignore{|s}, type:ignore", r"#\s*type:\s*ignore", "x = f()  # type: ignore", PYTHON),
    Construct("noqa", r"#\s*noqa\b", "import os  # noqa", PYTHON),
    Construct(
        "{wildcard|star} import{|s}, import *, from {x|module|...} import *",
        r"\bimport\s+\*",
        "from os import *",
        f"{PYTHON} {SCRIPT}",
    ),
    Construct(
        "relative import{|s}", r"""\bfrom\s+(\.[\w.]*\s+import\b|["']\.\.?/)""", "from . import x", f"{PYTHON} {SCRIPT}"
    ),
    Construct("os.path", r"\bos\.path\b", "os.path.join(a, b)", PYTHON),
    Construct("shell=True", r"\bshell\s*=\s*True\b", "run(line, shell=True)", PYTHON),
    Construct("unwrap, unwraps, .unwrap", r"\.unwrap\(\)", "let x = y.unwrap();", RUST),
    Construct(".expect", r"\.expect\(", 'let x = y.expect("set");', RUST),
    Construct("unsafe, unsafe {code|blocks}", r"\bunsafe\s*(\{|fn\b|impl\b)", "unsafe { f() }", RUST),
    Construct("panic, panics", r"\bpanic!?\(", 'panic("no")', f"{GO} {RUST}"),
    Construct("println", r"(?i)\bprintln!?\(", 'println!("x");', f"{RUST} {GO} {JVM}"),
    Construct("puts", r"(?m)^\s*puts\b", "puts x", RUBY),
    Construct("goto", r"\bgoto\s+\w+", "goto end;"),
    Construct("select *", r"(?i)\bselect\s+\*", "SELECT * FROM users"),
    Construct("todo, todos", r"\bTODO\b", "// TODO: later"),
    Construct("fixme, fixmes", r"\bFIXME\b", "// FIXME"),
    Construct("emoji, emojis, 表情符号, 絵文字", r"[\x{1F300}-\x{1FAFF}\x{2705}\x{274C}\x{2728}]", "done = '🎉'", "*"),
    Construct("em dash{|es}, emdash{|es}", "—", "one — two", "*"),
    Construct("tabs", r"(?m)^\t", "\tx = 1", f"{PYTHON} {SCRIPT} {RUST} {RUBY} {JVM} *.yml *.yaml"),
)

# Libraries, which are banned by their import.
LIBRARIES = by_word(
    {
        """lodash underscore moment axios jquery zod yup joi redux express dayjs styled-components enzyme sinon chai
        node-fetch ramda bluebird classnames mongoose typeorm sequelize""": SCRIPT,
        "requests unittest pickle pandas numpy argparse urllib httpx aiohttp pytz optparse pdb attrs loguru": PYTHON,
    }
)
# Words that make `two words` code, and not a command.
KEYWORDS = word_set("""import from as export const let var def class except catch if else for in is not new use async
    await return yield throw raise pub fn impl mut dyn unsafe extern static public private final type interface
    namespace using with try select func defer typeof global del lambda extends default any""")
# How code begins that is found in one language only.
MARKS = {
    GO: r"(fmt|ioutil|os|log)\.[A-Z]|interface\{",
    PYTHON: r"@?(os|sys|typing|datetime|subprocess|pytest|asyncio|pdb)\.|(Optional|List|Dict|Union|Any)\b|from __",
    SCRIPT: r"(console|document|window|process|React|JSON)\.|localStorage|use[A-Z]",
    RUST: r"\w+!\(?$|#!?\[",
}
# As plain words these mean something else, so the table knows them by a longer name.
SPELT_OUT = {"any": "explicit any", "except": "bare except", "except:": "bare except"}
