import { z } from 'zod';
import { route, RUN_READERS, type Route } from '../../../server/route';

export const treeRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/runs/:id/nodes',
    summary: "A tree's nodes, each with its plan, code, output and analysis",
    roles: RUN_READERS,
    input: z.strictObject({ node: z.coerce.number().int().min(0).optional() }),
    handle: async ({ ratchet, id, input }) => (await ratchet.run(id)).nodes(input.node),
  }),
];
