from pathlib import Path

from openai import OpenAI

PROMPTS = {path.stem: path.read_text() for path in sorted((Path(__file__).parent / "prompts").glob("*.md"))}
client = OpenAI()


def ask(prompt: str, text: str) -> str:
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": text}]
    return client.chat.completions.create(model="gpt-6-luna", messages=messages).choices[0].message.content


def route(prompts: dict[str, str], text: str) -> str:
    return ask(prompts["route"], ask(prompts["summarise"], text))


if __name__ == "__main__":
    print(route(PROMPTS, input()))
