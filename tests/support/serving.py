"""`reckon serve` as a process, and a plain HTTP client for it."""

import http.client
import json
import re
import threading
from dataclasses import dataclass


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    def __getitem__(self, key):
        return json.loads(self.text)[key]

    @property
    def content(self):
        return self["choices"][0]["message"]["content"]

    @property
    def message(self):
        return self["choices"][0]["message"]

    @property
    def calls(self):
        functions = [call["function"] for call in self.message.get("tool_calls", [])]
        return [(it["name"], json.loads(it["arguments"])) for it in functions]

    def joined(self, key="content"):
        """Of a stream's deltas."""
        deltas = [choice["delta"] for event in self.events for choice in event.get("choices", [])]
        return "".join(delta.get(key, "") for delta in deltas)

    @property
    def events(self):
        return [json.loads(data) for data in re.findall(r"^data: (\{.*)$", self.text, re.M)]


def tool(name, **types):
    """A function whose parameters are all required."""
    schema = {
        "type": "object",
        "properties": {key: {"type": kind} for key, kind in types.items()},
        "required": list(types),
    }
    return {"type": "function", "function": {"name": name, "parameters": schema}}


def question(model="io", text="q", **keys):
    return json.dumps({"model": model, "messages": [{"role": "user", "content": text}]} | keys)


class Service:
    def __init__(self, reckon, *words, env=None):
        self.process = reckon.start("serve", "--port", 0, *words, env=env)
        self.log = ""
        while not (found := re.search(r"listening on (http://\S+:(\d+))/v1", self.log)):
            line = self.process.stderr.readline().decode()
            assert line, self.log
            self.log += line
        self.origin, self.port = found[1], int(found[2])
        self.url = self.origin + "/v1"
        self.reader = threading.Thread(target=self.read_log)
        self.reader.start()

    def read_log(self):
        for line in self.process.stderr:
            self.log += line.decode()

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def send(self, body, path="/v1/chat/completions", headers=None):
        connection = self.connect()
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        return connection

    def ask(self, *arguments, **options):
        return receive(self.send(*arguments, **options))

    def get(self, path, headers=None):
        return self.ask(None, path, headers)

    def chat(self, *arguments, **keys):
        return self.ask(question(*arguments, **keys))

    def gauge(self, name):
        return float(re.search(rf"^reckon_{name} (\S+)", self.get("/metrics").text, re.M)[1])

    def close(self):
        self.process.terminate()
        self.wait()

    def wait(self):
        try:
            code = self.process.wait(60)
        finally:
            self.process.kill()
            self.reader.join()
        assert code == 0, self.log


def receive(connection):
    reply = connection.getresponse()
    answer = Answer(reply.status, reply.headers, reply.read().decode())
    connection.close()
    return answer
