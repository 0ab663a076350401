import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Role } from '../../client/tenancy/tokens';

export interface Viewer {
  name: string;
  tenant: string;
  roles: Role[];
}

/** Undefined in a report, where nothing can be done. */
export const ViewerContext = createContext<Viewer | undefined>(undefined);

export function useHasRole(...roles: Role[]): boolean {
  return useContext(ViewerContext)?.roles.some((role) => roles.includes(role)) ?? false;
}

export function useReadsLibraries(): boolean {
  return useHasRole('operator', 'promoter', 'auditor');
}
