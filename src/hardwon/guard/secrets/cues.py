"""Tests cheaply whether a text may hold a secret, so that the hook loads no detector for ordinary text."""

from __future__ import annotations

PASSWORD_WORDS = (
    *("password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "mot de passe", "senha", "contraseña"),
    *("hasło", "пароль", "密码", "パスワード", "비밀번호"),
)
# A name that tells of a secret has one of these in it, or one of the short ones as a whole word.
STEMS = (
    *("pass", "pw", "secret", "token", "key", "auth", "cred", "bearer", "cookie", "session", "signature", "salt"),
    *("mnemonic", "login", "log in", "sign in", "identified", "webhook", "licen"),
    *(word for word in PASSWORD_WORDS if "pass" not in word),
)
SHORT_STEMS = frozenset({"sig", "sid", "pat", "psk", "pin", "otp", "totp", "jwt", "dsn", "sas", "seed", "pepper"})
# The options that take a password, where the option's name does not say so. `-p?` takes one only if it is attached,
# `-u:` takes user:password, and `-b=` takes name=value. `WORD>` makes the last operand one.
PROGRAMS = {
    **dict.fromkeys(("mysql", "mysqldump", "mysqlpump", "mysqlimport", "mysqlsh", "mysqlcheck", "mariadb"), "-p?"),
    **dict.fromkeys(("mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport"), "-p"),
    **dict.fromkeys(("sshpass", "cqlsh", "cypher", "twine", "rabbitmqadmin", "useradd", "usermod"), "-p"),
    **dict.fromkeys(("sqlcmd", "bcp", "zip", "unzip", "ipmitool", "mosquitto"), "-P"),
    **dict.fromkeys(("ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami"), "-w"),
    **dict.fromkeys(("redis", "valkey"), "-a AUTH> auth>"),
    **dict.fromkeys(("7z", "7za", "rar", "unrar"), "-p?"),
    **dict.fromkeys(("http", "https", "xh"), "-a: --auth:"),
    "curl": "-u: -U: --user: --proxy-user: -b= --cookie=",
    "lftp": "-u:",
    "smbclient": "-U:",
    "openssl": "-k -K passwd>",
    "keygen": "-N -P",
    "security": "-w -p",
    "htpasswd": "-b> -bc> -cb> -nb> -Bb> -Bbn> -nbB>",
    "mysqladmin": "-p? password>",
    "rabbitmqctl": "add_user> change_password>",
    "nmcli": "password>",
    "vercel": "-t",
    "login": "-p",  # the subcommand of docker, helm, az, oc and others
}
STORES = ("secret", "secrets", "kv", "env", "ssm", "secretsmanager", "keyvault")  # subcommands that keep secrets
STORING = ("set", "put", "add", "create", "update")  # also as in `put-parameter`
SIGNS = frozenset("!#$%&*+@^?~")  # of a password
SECRET_FILES = (".env", "netrc", "npmrc", "pypirc", "pgpass", "htpasswd", ".pem", ".p8", "id_", "tfvars", ".vars")
_LONG_RUN = 16  # characters in a row

_SPACED = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256))
_BREAKS = str.maketrans(dict.fromkeys("\"'`:=,;", " "))
# Each turns the characters of one kind of word into "a", so that a long one is found as a run of them.
_PLAIN, _TOKEN, _BASE64 = (
    bytes.maketrans(alphabet := b"abcdefghijklmnopqrstuvwxyz0123456789" + signs, b"a" * len(alphabet))
    for signs in (b"", b"+=_.-", b"+=/")
)


class SecretCues:
    """Records which signs of a secret a text has. `folded` is the text in lower case, at the same offsets."""

    def __init__(self, text: str) -> None:
        self.folded = folded = text.replace("İ", "I").lower()
        data = folded.encode()
        words = set(data.translate(_SPACED).decode().split())
        self.stems = [*filter(folded.__contains__, STEMS), *(SHORT_STEMS & words)]
        self.program = any(_has_option(text, PROGRAMS[name]) for name in PROGRAMS.keys() & words)
        self.program |= not words.isdisjoint(STORING) and (not words.isdisjoint(STORES) or ":set " in text)
        pieces = text.translate(_BREAKS).split() if folded != text and any(map(text.__contains__, SIGNS)) else ()
        self.passwords = {one for one in pieces if one[0].isupper() and _may_be_complex_password(one)}
        self.url = "@" in text and (":" in text or "/" in text)
        is_long = b"a" * _LONG_RUN in data.translate(_TOKEN) or b"a" * 32 in data.translate(_BASE64)
        self.hex = is_long and b"a" * 32 in data.translate(_PLAIN)
        self.token = is_long and any(_may_be_token(word) for word in words if len(word) >= 8)
        self.input = _may_pipe_secret(folded, self.stems)

    def __bool__(self) -> bool:
        return bool(self.stems) or self.program or self.url or self.token or self.input or bool(self.passwords)


def _may_pipe_secret(folded: str, stems: list[str]) -> bool:
    """Returns whether a line that pipes or redirects also names a file of secrets, or a program that may read one."""
    if not any(map(folded.__contains__, ("echo ", "printf ", "<<", "sed "))):
        return False
    lines = folded.replace("\\\n", " ").replace("|\n", "| ").split("\n")
    feeding = " ".join(line for line in lines if ">" in line or "|" in line or "<<" in line or "sed " in line)
    return any(map(feeding.__contains__, (*stems, *SECRET_FILES, "env add", "sudo -")))


def _has_option(text: str, options: str) -> bool:
    """Returns whether the text contains any of the command-line options. Short ones may be combined, as in `-su`."""
    names = [option.rstrip("?:=>") for option in options.split()]
    bundles = "".join(word[:6] for word in text.split() if word[0] == "-" and word[1:2] != "-")
    return any(name[1] in bundles if len(name) == 2 else name in text for name in names)


def _may_be_token(word: str) -> bool:
    return len(word) >= _LONG_RUN or not (word.isalpha() or word.isdigit())


def _may_be_complex_password(word: str) -> bool:
    return 8 <= len(word) <= 64 and not SIGNS.isdisjoint(word) and any(map(str.isdigit, word))


HIDDEN = "[REDACTED]"
_SECRET_NAMES = (".env", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".netrc", ".npmrc", ".pypirc", ".pgpass")
_SECRET_ENDINGS = (".env", ".pem", ".key", ".p8", ".tfvars", ".tfstate", ".dev.vars", ".htpasswd", ".my.cnf")
_SECRET_STEMS = ("secret", "secrets", "credentials", "token", "password", "passwd", "pass", "key", "apikey")
_DATA_SUFFIXES = ("", "txt", "json", "yaml", "yml", "toml", "ini", "properties", "conf")


def is_secrets_file(path: str) -> bool:
    """Returns whether a path names a file of secrets, such as `.env`, whose content must never be stored."""
    folder, _, name = path.lower().rpartition("/")
    if name.startswith(_SECRET_NAMES) or name.endswith(_SECRET_ENDINGS):
        return True
    stem, _, suffixes = name.lstrip(".").partition(".")
    is_telling = stem.replace("-", "_").rpartition("_")[2] in _SECRET_STEMS or folder.endswith("secrets")
    return is_telling and suffixes.rpartition(".")[2] in _DATA_SUFFIXES
