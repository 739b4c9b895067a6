"""OpenAI's chat completions API, which several harnesses speak."""

import json
from collections.abc import Iterable, Iterator

from .script import Json, Part, Tool


def parts(body: Json) -> Iterator[Part]:
    """The conversation in a request, without its system prompt."""
    for message in body["messages"]:
        content = message.get("content") or ""
        texts = [content] if isinstance(content, str) else [part.get("text", "") for part in content]
        texts += [json.dumps(call, ensure_ascii=False) for call in message.get("tool_calls") or []]
        if message["role"] not in ("system", "developer"):
            yield from (Part(message["role"] == "assistant", text) for text in texts)


def tool_names(body: Json) -> list[str]:
    return [tool[tool["type"]]["name"] for tool in body.get("tools") or []]


def _call(tool: Tool) -> Json:
    if isinstance(tool.input, str):
        return {"type": "custom", "custom": {"name": tool.name, "input": tool.input}}
    return {"type": "function", "function": {"name": tool.name, "arguments": json.dumps(tool.input)}}


def stream(number: int, text: str, tools: Iterable[Tool], prompt_tokens: int) -> list[Json]:
    """The events of one response. `number` keeps the ids of its calls apart from those of other responses."""
    calls = [{"index": index, "id": f"call-{number}-{index}"} | _call(tool) for index, tool in enumerate(tools)]
    delta: Json = {"role": "assistant", "content": text} | ({"tool_calls": calls} if calls else {})
    chunk = {"id": f"response-{number}", "object": "chat.completion.chunk", "model": "scripted"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 1, "total_tokens": prompt_tokens + 1}
    return [chunk | {"choices": [{"index": 0, "delta": delta}]}, chunk | {"choices": [end], "usage": usage}]
