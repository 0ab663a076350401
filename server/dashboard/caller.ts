import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Role } from '../../client/tenancy/tokens';
import type { Caller } from '../callers';

export type Viewer = Omit<Caller, 'budget'>;

/** Undefined in a report, where nothing can be done. */
export const ViewerContext = createContext<Viewer | undefined>(undefined);

export function useHasRole(...roles: Role[]): boolean {
  return useContext(ViewerContext)?.roles.some((role) => roles.includes(role)) ?? false;
}
