"""An agent of three turns, each with one model request that names its rollout and turn."""

import json
import os
import sys
from urllib.request import Request, urlopen

TURNS = 3

request = json.load(sys.stdin)
turn = request["turn"]

# A rollout that moves to another pod must find its workspace as it left it.
with open("turns.txt", "a+") as notes:
    notes.seek(0)
    found = len(notes.readlines())
    notes.write("done\n")

question = {"rollout": request["rolloutId"], "turn": turn, "found": found, "last": turn == TURNS - 1}
body = {"model": "mock", "messages": [{"role": "user", "content": json.dumps(question)}]}
headers = {"content-type": "application/json", "authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
with urlopen(Request(url, json.dumps(body).encode(), headers)) as reply:
    answer = json.load(reply)["choices"][0]["message"]["content"]

json.dump({"output": answer} if question["last"] else {"state": turn}, sys.stdout)
