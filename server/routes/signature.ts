import { z } from 'zod';
import type { OrderOptions } from '../../client';
import type { Caller } from '../callers';

export const signed = z.strictObject({ by: z.string().optional(), reason: z.string().optional() });

/** The ledger always names the token, whoever the caller says that it acts for. */
export function signedBy<Order extends OrderOptions>({ name }: Caller, order: Order): Order {
  return { ...order, by: order.by === undefined ? name : `${name} for ${order.by}` };
}
