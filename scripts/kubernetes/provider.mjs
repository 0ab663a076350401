import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { replyTo } from '../../bench/chaos/methods.mjs';

const REPLY = JSON.stringify({
  object: 'chat.completion',
  model: 'mock',
  choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: 'yes' } }],
  usage: { prompt_tokens: 10, completion_tokens: 1, total_tokens: 11 },
});

/** A slow model provider that keeps its own record of every request, so that no figure rests on Ratchet's word. */
export async function startProvider({ host, key, delayMs }) {
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Bearer ${key}`) return response.writeHead(401).end();
    const body = await json(request).catch(() => undefined);
    if (body === undefined) return;
    // The runs of the other methods are answered at once.
    if (body.model !== 'mock')
      return response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify(replyTo(request.url, body).reply));
    const question = JSON.parse(body.messages[0].content);
    const record = {
      ...question,
      repeat: requests.some(({ rollout, turn }) => rollout === question.rollout && turn === question.turn),
      from: request.socket.remoteAddress,
      start: Date.now(),
    };
    requests.push(record);
    const timer = setTimeout(
      () => response.writeHead(200, { 'content-type': 'application/json' }).end(REPLY),
      delayMs,
    );
    response.on('close', () => {
      clearTimeout(timer);
      Object.assign(record, { end: Date.now(), cut: !response.writableEnded });
    });
  });
  await once(server.listen(0, host), 'listening');
  return { requests, origin: `http://${host}:${server.address().port}` };
}

/** New turns a minute. One that straddles an edge counts in part, or slots in step would make the rate jump. */
export function turnsPerMinute(requests, from, to) {
  const turns = requests
    .filter(({ end, cut, repeat }) => end && !cut && !repeat)
    .map(({ start, end }) => Math.max(0, Math.min(end, to) - Math.max(start, from)) / (end - start));
  return (turns.reduce((sum, share) => sum + share, 0) * 60_000) / (to - from);
}

/** From a reply to its rollout's next request. It grows when the machine, and not the provider, is the limit. */
export function meanGapMs(requests, from) {
  const gaps = requests
    .filter(({ start, turn }) => start >= from && turn > 0)
    .map((next) => {
      const before = requests.findLast(
        ({ rollout, turn }) => rollout === next.rollout && turn === next.turn - 1,
      );
      return next.start - before.end;
    });
  return Math.round(gaps.reduce((sum, gap) => sum + gap, 0) / gaps.length);
}
