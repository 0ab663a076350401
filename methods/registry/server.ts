import type { Route } from '../../server/route';
import { decisionRoutes } from '../decide/server/routes';
import { genesisRoutes } from '../population/server/routes';
import { treeRoutes } from '../tree/server/routes';

export { servedFamilies } from '../decide/client/served-families';

/** The routes that belong to one method. */
export const METHOD_ROUTES: Route[] = [...treeRoutes, ...decisionRoutes, ...genesisRoutes];
