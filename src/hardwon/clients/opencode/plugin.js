export const Hardwon = async ({ client, directory }) => {
  const parents = new Map() // of every session met so far; a subagent's session has one
  const created = new Set()
  const held = new Set()
  const replies = new Map() // the latest text of the model in each session
  let servers

  const call = (event, sessionID, fields) => {
    const answer = hardwon("opencode", event, { directory, servers, sessionID, parentID: parents.get(sessionID), ...fields })
    if (answer.notice) quietly(() => client.tui.showToast({ body: { message: answer.notice, variant: "info" } }))
    return answer
  }
  const quietly = (request) => Promise.resolve().then(request).catch(() => undefined)

  const meet = async (id) => {
    if (parents.has(id)) return {}
    const session = await quietly(() => client.session.get({ path: { id } }))
    parents.set(id, session?.data?.parentID)
    return call("session.start", id, { fresh: created.delete(id) })
  }

  return {
    // An MCP tool is called SERVER_TOOL, with other characters in the server's name replaced like this.
    config: async ({ mcp }) => {
      servers = Object.keys(mcp ?? {}).map((name) => name.replace(/[^\w-]/g, "_"))
    },

    "chat.message": async (input, output) => {
      const { sessionID } = input
      replies.delete(sessionID)
      const parts = output.parts.filter((part) => part.type === "text")
      const answers = [await meet(sessionID), call("chat.message", sessionID, { input, output: { parts } })]
      const text = answers.flatMap((answer) => answer.context ?? []).join("\n\n")
      const id = `${output.parts.at(-1)?.id ?? `prt_${output.message.id}`}z` // parts are ordered by id
      if (text) output.parts.push({ id, sessionID, messageID: output.message.id, type: "text", text, synthetic: true })
    },

    "tool.execute.before": async (input, output) => {
      const { deny } = call("tool.execute.before", input.sessionID, { input, output })
      if (deny) throw new Error(deny)
    },

    "tool.execute.after": async (input, output) => {
      const { context } = call("tool.execute.after", input.sessionID, { input, output })
      if (!context || !output) return
      if (Array.isArray(output.content)) output.content.push({ type: "text", text: context })
      else output.output += `\n\n${context}`
    },

    event: async (input) => {
      const { type, properties } = input.event
      const id = properties?.sessionID ?? properties?.part?.sessionID ?? properties?.info?.id
      if (type === "session.created") created.add(id)
      if (type === "session.compacted") call("event", id, { input })
      if (properties?.part?.type === "text" && properties.part.time?.end) replies.set(id, properties.part.text)
      // A tool that throws fires no after hook.
      if (type === "message.part.updated" && properties.part.state?.status === "error") call("event", id, { input })
      if (type === "session.idle" && !parents.get(id)) {
        const { deny } = call("event", id, { input, again: held.delete(id), reply: replies.get(id) })
        if (!deny) return
        held.add(id)
        const parts = [{ type: "text", text: deny, synthetic: true }]
        await quietly(() => client.session.promptAsync({ path: { id }, body: { parts } }))
      }
    },
  }
}
