"""A model behind `--model command` that gives prepared answers in turn, and keeps its prompts."""

import json
import shlex


class ScriptedCommand:
    def __init__(self, folder, monkeypatch):
        self.folder = folder
        folder.mkdir()
        script = 'n=$(ls | grep -c prompt); cat > "$n.prompt"; cat "$n.answer"'
        monkeypatch.setenv("HARDWON_MODEL_COMMAND", f"cd {shlex.quote(str(folder))}; {script}")

    def will_answer(self, *answers):
        """Each is the text of an answer, or a list of (rule file, item numbers). A call with none left fails."""
        for number, answer in enumerate(answers, len(self.prompts)):
            (self.folder / f"{number}.answer").write_text(answer if isinstance(answer, str) else as_json(answer))

    @property
    def prompts(self):
        return [(self.folder / f"{n}.prompt").read_text() for n in range(len(list(self.folder.glob("*.prompt"))))]


def as_json(rules):
    return json.dumps({"rules": [{"file": file, "items": numbers} for file, numbers in rules]})


def ban(command, title="", breach=""):
    """A rule file that is proven, unless `breach` is given and is not that command."""
    examples = f"examples: {{match: ['{breach or command}'], pass: ['echo {command}']}}"
    return f"---\nenforce: deny\ncommand: ['{command}']\n{examples}\n---\n# {title or f'Never run {command}'}\n"
