"""Each model API's server-sent events for one tool call or, given none, for the text that ends a turn."""

import json
from dataclasses import dataclass

OWN_URL = "<the scripted model's URL>"  # in a call's arguments


@dataclass
class ScriptedCall:
    """Arguments given as a string are the input of a free-form tool, such as Codex's apply_patch."""

    name: str
    args: dict | str
    id: str = ""


def anthropic_events(call, text, n, model):
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": f"msg_{n}", "type": "message", "role": "assistant", "model": model}
    block = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": text}
    if call:
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.args)}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def responses_events(call, text, n, model):
    if call is None:
        content = [{"type": "output_text", "text": text}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{n}", "content": content}
    else:
        namespace, _, name = call.name.rpartition(".")
        item = {"call_id": call.id, "name": name, **({"namespace": namespace} if namespace else {})}
        if isinstance(call.args, str):
            item.update(type="custom_tool_call", input=call.args)
        else:
            item.update(type="function_call", arguments=json.dumps(call.args))
    usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
    yield {"type": "response.created", "response": {"id": f"resp_{n}", "model": model}}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{n}", "usage": usage}}


def gemini_events(call, text, n, model):
    part = {"functionCall": {"name": call.name, "args": call.args}} if call else {"text": text}
    yield {
        "responseId": f"resp_{n}",
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 1, "totalTokenCount": 11},
    }


def as_script(call):
    """Codex's newer models are offered a single `exec` tool and call the rest from JavaScript."""
    if call.name == "exec" or call.name.startswith("collaboration."):
        return call
    return ScriptedCall("exec", f"text(await tools.{call.name.replace('.', '__')}({json.dumps(call.args)}))")
