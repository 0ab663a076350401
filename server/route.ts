import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Ratchet } from '../client';
import type { Tenants } from '../client/tenancy/tenants';
import type { Role } from '../client/tenancy/tokens';
import type { Caller } from './callers';

export interface Call<Input> {
  /** The caller's own tenant, and nothing else. */
  ratchet: Ratchet;
  tenants: Tenants;
  caller: Caller;
  /** The config file of each family that is served. */
  families: ReadonlyMap<string, string>;
  /** The `:id` in the path. */
  id: string;
  /** A POST's body, or a GET's query. */
  input: Input;
  reply: FastifyReply;
}

export interface Route<Input = unknown> {
  method: 'GET' | 'POST';
  /** Default: `/v1`. */
  root?: string;
  path: string;
  summary: string;
  /** Any one of them will do. */
  roles: Role[];
  input: z.ZodType<Input>;
  output?: z.ZodType;
  takesUpload?: boolean;
  /** It is no part of the API, and so is left out of /openapi.json and the log. */
  isPrivate?: boolean;
  /** Default: 64 KB. */
  mostBytes?: number;
  handle(call: Call<Input>): Promise<unknown>;
}

export const RUN_READERS: Role[] = ['agent', 'operator', 'auditor'];
export const NO_INPUT = z.strictObject({});

export function route<Input>(definition: Route<Input>): Route {
  return definition;
}
