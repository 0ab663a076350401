// What the dashboard reads. These routes belong to its page, and change with it.
import { z } from 'zod';
import { ROLES } from '../../client/tenancy/tokens';
import { NO_INPUT, route, RUN_READERS, type Route } from '../route';
import { LIBRARY_READERS } from './libraries';

const own = { method: 'GET', root: '/dashboard', isPrivate: true } as const;

export const dashboardRoutes: Route[] = [
  route({
    ...own,
    path: '/viewer',
    summary: 'Who is asking',
    roles: [...ROLES],
    input: NO_INPUT,
    handle: ({ caller: { name, tenant, roles } }) => Promise.resolve({ name, tenant, roles }),
  }),
  ...(['runs', 'libraries'] as const).map((subject) =>
    route({
      ...own,
      path: `/${subject}/:id`,
      summary: `A view of ${subject}`,
      roles: subject === 'runs' ? RUN_READERS : LIBRARY_READERS,
      input: z.looseObject({}),
      handle: ({ tenants, caller, id, input }) => tenants.viewsFor(caller.tenant).find(subject, id, input),
    }),
  ),
];
