- id: hardwon
  name: Hardwon's edit rules
  description: Refuses staged changes that break a `deny` rule in .hardwon/rules.
  entry: hardwon check --staged --exit-code --
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit]
