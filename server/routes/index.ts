import type { RunResult } from '../../client';
import { METHOD_ROUTES } from '../../methods/registry/server';
import { NO_INPUT, route, type Route } from '../route';
import { dashboardRoutes } from './dashboard';
import { libraryRoutes } from './libraries';
import { runRoutes } from './runs';

export const allRoutes: Route[] = [...runRoutes, ...libraryRoutes, ...METHOD_ROUTES, ...dashboardRoutes];

/** For `ratchet view`: what the dashboard uses, and nothing that would start a run of someone else's making. */
export function viewerRoutes(resume: (id: string) => Promise<RunResult>): Route[] {
  return [
    ...dashboardRoutes,
    ...allRoutes.filter(({ path }) =>
      /^\/(runs|libraries)\/:id\/(pause|cancel|report|approve|reject)$/.test(path),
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
