import { z } from 'zod';
import type { RunResult } from '../../client';
import { ROLES } from '../../client/tenancy/tokens';
import { Views } from '../../client/views/views';
import { METHOD_ROUTES } from '../../methods/registry/server';
import { NO_INPUT, route, RUN_READERS, type Route } from '../route';
import { LIBRARY_READERS, libraryRoutes } from './libraries';
import { runRoutes } from './runs';

// What the dashboard reads. These routes belong to its page, and change with it.
const own = { method: 'GET', root: '/dashboard', isPrivate: true } as const;

const dashboardRoutes: Route[] = [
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
      handle: ({ tenants, caller, id, input }) =>
        new Views(tenants.environmentFor(caller.tenant)).find(subject, id, input),
    }),
  ),
];

export const allRoutes: Route[] = [...runRoutes, ...libraryRoutes, ...METHOD_ROUTES, ...dashboardRoutes];

/** For `ratchet view`: what the dashboard uses, and nothing that would start a run of someone else's making. */
export function viewerRoutes(resume: (id: string) => Promise<RunResult>): Route[] {
  return [
    ...dashboardRoutes,
    ...allRoutes.filter(({ path }) =>
      /^\/(runs|libraries)\/:id\/(pause|cancel|report|approve|reject|spend-test)$/.test(path),
    ),
    route({
      method: 'POST',
      path: '/runs/:id/resume',
      summary: 'Resume a run, in this process if no other is working on it',
      roles: ['operator'],
      input: NO_INPUT,
      handle: ({ id }) => resume(id),
    }),
  ];
}
