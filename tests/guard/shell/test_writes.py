import pytest

from hardwon.guard.prefilter import may_read, may_write
from hardwon.guard.shell import parse_line
from hardwon.guard.shell.file_access import file_writes_in_line, paths_read_by_line


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a >x 2>>y &>z", "write x, append y, write z"),
        ("a >|x >&y", "write x, write y"),
        (">x", "write x"),
        ("a 2>&1 >/dev/null >&- <x > >(b)", ""),
        ("{ cd d; a; } >x", "write x"),
        ("cd d && a >x >/y >~/z >$HOME/h >$PWD/p", "write d/x, write /y, write ~/z, write ~/h, write d/p"),
        ('f=x; a >"$f.txt"', "write x.txt"),
        ("a | sudo tee -a x y", "append x, append y"),
        ("sed -i.bak -e s/a/b/ x y", "edit x, edit y"),
        ("sed -i '' s/a/b/ x", "edit x"),
        ("sed -Ei s/a/b/ x", "edit x"),
        ("sed -n 1p x; perl -Mstrict -ne print x", ""),
        ("perl -0pi -e s/a/b/ x", "edit x"),
        ("rm -rf -- -x {y,z}.c", "delete -x, delete y.c, delete z.c"),
        ("rmdir x; unlink y", "delete x, delete y"),
        ("mv x y", "write y, delete x"),
        ("git -C d rm x; git rm --cached y; git mv p q", "delete d/x, write q, delete p"),
        ("touch -d now x; mkdir -m 700 y; chmod +x z; chmod -x w", "touch x, folder y, touch z, touch w"),
        ("truncate -s 0 x; dd if=y of=z", "write x, write z"),
        ("curl -sSLo x http://h/a; curl -O http://h/b?c; curl -o - http://h", "write x, write b"),
        ("wget -qO- http://h/a; wget -O x http://h/a; wget -P d http://h/b", "write x, write d/b"),
        ("npm install x; docker rm y; echo rm z", ""),
    ],
)
def test_writes(line, expected):
    found = file_writes_in_line(parse_line(line))
    assert ", ".join(f"{write.kind} {write.path}" for write in found) == expected
    assert may_write(line) or not file_writes_in_line


@pytest.mark.parametrize(
    ("line", "text", "removed"),
    [
        ("echo a 'b c' >x", "a b c\n", ""),
        ("echo -ne 'a\\tb' >x", "a\tb", ""),
        ("printf '%s=%d\\n' a 1 b 2 >x", "a=1\nb=2\n", ""),
        ("cat >x <<'X'\n$a\nX", "$a\n", ""),
        ('a=1; cat <<-X >x\n\t$a "$b" \\$a\n\tX', '1 "$b" $a\n', ""),
        ("cat <<X | tee x >/dev/null\na\nX", "a\n", ""),
        ("tee x <<< a", "a\n", ""),
        ("{ echo a; b; echo c; } >x", "a\nc\n", ""),
        ("echo a 2>x", "", ""),
        ("echo a | grep -v a >x", "", ""),
        ("sed -i '/k/s|a\\.b|c\\|d|g; s/e/f/' x", "c|d\nf", "a.b\ne"),
        ("sed -i '3a new line' x", "new line", ""),
        ("sed -i '/pass/d' x", "", ""),
        ("perl -pi -e 's{a}{b}g' x", "b", "a"),
    ],
)
def test_text(line, text, removed):
    (write,) = file_writes_in_line(parse_line(line))
    assert (write.text, write.removed) == (text, removed)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cd d; cp -r a b c", [("d/a", "d/c"), ("d/b", "d/c")]),
        ("cp -t c a", [("a", "c/")]),
        ("cp a{,.bak}", [("a", "a.bak")]),
        ("install -m 644 a b; ln -s c d", [("a", "b"), ("c", "d")]),
        ("rsync -a --exclude x a/ b; rsync a host:b", [("a/", "b")]),
    ],
)
def test_sources(line, expected):
    assert [(write.source, write.path) for write in file_writes_in_line(parse_line(line))] == expected


@pytest.mark.parametrize(
    ("line", "path", "glob"),
    [
        ("rm *.c", "*.c", True),
        ("rm '*.c'", "*.c", False),
        ("rm '[id]'/*.c", "[[]id]/*.c", True),
        ('for f in d/*.c; do rm "$f"; done', "d/*.c", True),
        ("find d -name '*.c' -delete", "d/**/*.c", True),
        ("find . -maxdepth 1 -name '*.c' -exec sed -i s/a/b/ {} +", "*.c", True),
        ("find d -type f -print0 | xargs -0 rm", "d/**/*", True),
    ],
)
def test_globs(line, path, glob):
    assert [(write.path, write.glob) for write in file_writes_in_line(parse_line(line))] == [(path, glob)]


def test_a_write_names_its_command():
    assert [write.index for write in file_writes_in_line(parse_line("a; b $(c) >x; sudo rm y"))] == [2, 4]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cd d; cat x - y", ["d/x", "d/y"]),
        ("head -n 5 x | tail -3; wc -l <y", ["x", "y"]),
        ("sed -n 1,5p x; sed -i s/a/b/ y", ["x"]),
        ("grep -A 2 word x; rg -e word -g '*.c' y", ["x", "y"]),
        ("jq --arg a b . x; awk -F, '{print}' y", ["x", "y"]),
        ("echo x; ls y; cat <<< z", []),
    ],
)
def test_reads(line, expected):
    assert paths_read_by_line(parse_line(line)) == expected
    assert may_read(line)
