// Written by `hardwon init` and removed by `hardwon uninstall`. Edits are lost at the next `init`.
import { spawnSync } from "node:child_process"
import { homedir } from "node:os"
import { delimiter, join } from "node:path"

const PROGRAM = "hardwon-hook"
const FLAGS = []
const INIT_COMMAND = "hardwon init"

let hasTold = false

// Never throws: an exception would block the agent, and a missing or broken Hardwon must not.
function hardwon(client, event, payload) {
  try {
    const PATH = [process.env.PATH, join(homedir(), ".local", "bin")].join(delimiter)
    const options = { input: JSON.stringify(payload), encoding: "utf8", timeout: 30000, env: { ...process.env, PATH } }
    const { status, stdout } = spawnSync(PROGRAM, [client, event, ...FLAGS], options)
    if (status === 0) return JSON.parse(stdout) ?? {}
    if (hasTold || !event.endsWith("start")) return {}
    hasTold = true
    const notice = `no rule is enforced, because the hook was moved or is broken. Install Hardwon and run: ${INIT_COMMAND}`
    return { notice: `Hardwon: ${notice}`, context: `[Hardwon] Tell the person: ${notice}` }
  } catch {
    return {}
  }
}
