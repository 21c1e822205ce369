export default {
  id: "hardwon",
  name: "Hardwon",
  register(api) {
    // For each session: its folder, and the rules shown so far. They stay in the system prompt, which is not stored.
    const sessions = (globalThis[Symbol.for("hardwon.sessions")] ??= new Map())

    const call = (hook, event, ctx) => {
      const { sessionId, sessionKey, trigger, inputProvenance } = ctx
      const known = sessions.get(sessionId ?? sessionKey)?.workspaceDir
      const workspaceDir = known ?? ctx.workspaceDir ?? api.config?.agents?.defaults?.workspace ?? "~/.openclaw/workspace"
      const context = { sessionId, sessionKey, trigger, inputProvenance, workspaceDir }
      const answer = hardwon("openclaw", hook, { event, ctx: context })
      if (answer.notice) api.logger?.info(answer.notice)
      return answer
    }

    api.on("before_prompt_build", ({ prompt, currentUserMessage }, ctx) => {
      const id = ctx.sessionId ?? ctx.sessionKey
      if (!sessions.has(id)) {
        sessions.set(id, { workspaceDir: ctx.workspaceDir, shown: [] })
        sessions.get(id).shown.push(call("session_start", {}, ctx).context)
      }
      const { shown } = sessions.get(id)
      const { context } = call("before_prompt_build", { prompt, currentUserMessage }, ctx)
      if (context) shown.push(context)
      const text = shown.filter(Boolean).join("\n\n")
      return text ? { appendSystemContext: text } : undefined
    })

    api.on("before_tool_call", (event, ctx) => {
      const { block, blockReason, requireApproval } = call("before_tool_call", event, ctx)
      return block ? { block, blockReason } : requireApproval ? { requireApproval } : undefined
    })

    // after_tool_call can only watch; middleware can also add to what the model reads.
    api.registerAgentToolResultMiddleware(({ toolName, toolCallId, args, isError, result }, ctx) => {
      const { context } = call("after_tool_call", { toolName, toolCallId, params: args, isError, result }, ctx)
      return context ? { result: { ...result, content: [...result.content, { type: "text", text: context }] } } : undefined
    })

    api.on("before_agent_finalize", ({ stopHookActive, lastAssistantMessage }, ctx) => {
      const { action, reason } = call("before_agent_finalize", { stopHookActive, lastAssistantMessage }, ctx)
      return action ? { action, reason } : undefined
    })

    api.on("session_end", (event) => void sessions.delete(event.sessionId))
  },
}
