import { request } from 'undici';
import { withDeadline, type TIMED_OUT } from '../host/deadline';
import { connectionsTo, readUpTo } from './connections';
import { transportFailure, type HttpFailure } from './failures';

export interface Post {
  url: string;
  /** What an error calls the other side. */
  who: string;
  headers: Record<string, string | undefined>;
  /** JSON. */
  body: string;
  timeoutSeconds: number;
  mostReplyBytes: number;
}

export interface PostReply extends Omit<HttpFailure, 'body'> {
  /** Undefined if the reply is longer than `mostReplyBytes`. */
  text: string | undefined;
}

/** One attempt, whose deadline covers reading the reply. A transport error is thrown as an outage. */
export function post(
  { url, who, headers, body, timeoutSeconds, mostReplyBytes }: Post,
  signal: AbortSignal = new AbortController().signal,
): Promise<PostReply | typeof TIMED_OUT> {
  return withDeadline(timeoutSeconds * 1000, signal, async (deadline) => {
    const reply = await request(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body,
      dispatcher: connectionsTo(url),
      signal: deadline,
    });
    const content = await readUpTo(reply.body, mostReplyBytes);
    return { status: reply.statusCode, headers: reply.headers, text: content?.toString() };
  }).catch((error: unknown) => {
    signal.throwIfAborted();
    throw transportFailure(who, error);
  });
}
