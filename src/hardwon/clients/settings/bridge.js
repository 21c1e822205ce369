// Written by `hardwon init` and removed by `hardwon uninstall`. Edits are lost at the next `init`.
import { spawnSync } from "node:child_process"
import { homedir } from "node:os"
import { delimiter, join } from "node:path"

const PROGRAM = "hardwon-hook"

// Never throws: an exception would block the agent, and a missing or broken Hardwon must not.
function hardwon(client, event, payload) {
  try {
    const PATH = [process.env.PATH, join(homedir(), ".local", "bin")].join(delimiter)
    const options = { input: JSON.stringify(payload), encoding: "utf8", timeout: 30000, env: { ...process.env, PATH } }
    return JSON.parse(spawnSync(PROGRAM, [client, event], options).stdout) ?? {}
  } catch {
    return {}
  }
}
