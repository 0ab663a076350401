import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { TenantBudget } from '../client/tenancy/tenant-budget';
import {
  hashOfToken,
  isOwnConnection,
  readAccess,
  ROLES,
  SOCKET_TABLES,
  type Access,
  type Role,
} from '../client/tenancy/tokens';
import { DEFAULT_TENANT } from '../core/names';
import { HttpError } from './errors';

export interface Caller {
  name: string;
  tenant: string;
  roles: readonly Role[];
  budget?: TenantBudget;
}

export const LOOPBACK = ['127.0.0.1', 'localhost', '::1', '[::1]'];
const REREAD_AFTER_MS = 1000;

/** Who is asking. The tokens are read again as they change, so that revoking one takes no restart. */
export class Callers {
  private readAt = Date.now();
  private readonly connections = new WeakMap<Socket, boolean>();
  readonly needsTokens: boolean;

  private constructor(
    private access: Access | undefined,
    private readonly local: Caller,
    private readonly onBadTokens?: (error: unknown) => void,
    private readonly ownersHash?: string,
  ) {
    this.needsTokens = access !== undefined;
  }

  static fromEnvironment(onBadTokens: (error: unknown) => void): Callers {
    return new Callers(readAccess(), { name: 'local', tenant: DEFAULT_TENANT, roles: ROLES }, onBadTokens);
  }

  /** Other users of the machine can reach its port too, so its one caller has a token. */
  static onlyOwner(name: string, tenant: string, token: string): Callers {
    return new Callers(undefined, { name, tenant, roles: ROLES }, undefined, hashOfToken(token));
  }

  identify({ headers, socket }: IncomingMessage): Caller | HttpError {
    const token = /^Bearer (\S+)$/i.exec(headers.authorization ?? '')?.[1];
    if (this.ownersHash !== undefined && hashOfToken(token ?? '') !== this.ownersHash)
      return new HttpError(401, 'open the address that "ratchet view" printed, which holds the token');
    if (!this.needsTokens && this.ownersHash === undefined && !this.isOwn(socket))
      return new HttpError(
        403,
        'with no tokens configured, only the user who started the server may call it',
      );
    if (!this.needsTokens) return refusalOfStranger(headers) ?? this.local;
    const entry = token === undefined ? undefined : this.current()?.tokens.get(hashOfToken(token));
    if (entry === undefined)
      return new HttpError(
        401,
        token === undefined ? 'a bearer token is needed (RATCHET_TOKEN)' : 'the token is not known',
      );
    const { name, tenant, roles } = entry;
    return { name, tenant, roles, budget: this.access?.budgets.get(tenant) };
  }

  /** Only Linux tells whose a connection is. */
  private isOwn(socket: Socket): boolean {
    const isOwn = this.connections.get(socket) ?? (SOCKET_TABLES.length === 0 || isOwnConnection(socket));
    this.connections.set(socket, isOwn);
    return isOwn;
  }

  private current(): Access | undefined {
    if (Date.now() - this.readAt < REREAD_AFTER_MS) return this.access;
    this.readAt = Date.now();
    try {
      this.access = readAccess();
    } catch (error) {
      // A half-written file must not lock everyone out.
      this.onBadTokens?.(error);
    }
    return this.access;
  }
}

/** With no tokens, a web page in the user's browser is what could reach the port: by its origin, or by a name that it points here. */
function refusalOfStranger({ host = '', origin }: IncomingHttpHeaders): HttpError | undefined {
  if (!LOOPBACK.includes(host.replace(/:\d+$/, '')))
    return new HttpError(403, 'with no tokens configured, the Host must be a loopback address');
  if (origin !== undefined && origin !== `http://${host}`)
    return new HttpError(403, 'requests from other origins are refused');
  return undefined;
}
