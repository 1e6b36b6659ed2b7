"""A loopback model that answers each turn of an episode with the next command, as a tool call."""

import json

from tests.loopback import Loopback

SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"


class AgentServer(Loopback):
    def __init__(self, commands):
        super().__init__(None)
        self.commands = [*commands, SUBMIT]
        self.text = None
        """When set, the whole reply to an OpenAI request."""
        self.error = lambda body: None
        """A status and a message with which to refuse a request."""

    def route(self, method, path, headers, data):
        body = json.loads(data)
        self.calls.append((headers, body))
        if error := self.error(body):
            return error[0], {"error": {"type": "invalid_request_error", "message": error[1]}}
        turn = sum(each.get("role") == "assistant" for each in body.get("messages") or body["input"])
        text, arguments = f"Turn {turn + 1}.", {"command": self.commands[turn]}
        if path.partition("?")[0] == "/v1/messages":
            use = {"type": "tool_use", "id": f"toolu_{turn}", "name": "bash", "input": arguments}
            return 200, {
                "id": "msg_1",
                "type": "message",
                "role": "assistant",
                "model": body["model"],
                "content": [{"type": "text", "text": text}, use],
                "stop_reason": "tool_use",
                "usage": {"input_tokens": 1000, "output_tokens": 100},
            }
        function = {"name": "bash", "arguments": json.dumps(arguments)}
        if path == "/v1/responses":
            content = [{"type": "output_text", "text": text, "annotations": []}]
            said = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
            called = {"type": "function_call", "id": "fc_1", "call_id": f"call_{turn}", **function}
            return 200, {
                "id": "resp_1",
                "object": "response",
                "created_at": 0,
                "model": body["model"],
                "status": "completed",
                "output": [said | {"content": content}, called],
                "usage": {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100},
            }
        call = {"id": f"call_{turn}", "type": "function", "function": function}
        message = {"role": "assistant", "content": text, "tool_calls": [call]}
        if self.text:
            message = {"role": "assistant", "content": self.text}
        return 200, {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100},
        }
