// The dashboard's page holds no data, so it takes no token.
import type { FastifyInstance } from 'fastify';
import { pageHtml, readAsset } from '../client/views/page';

const PAGE = pageHtml(
  '<link rel="stylesheet" href="dashboard/app.css">',
  '<script src="dashboard/app.js"></script>',
);
const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-cache',
};

export function servePage(app: FastifyInstance): void {
  const serve = (path: string, type: string, content: () => Promise<string>): void => {
    app.get(path, { schema: { hide: true }, logLevel: 'warn' }, async (_, reply) =>
      reply
        .headers(HEADERS)
        .type(`${type}; charset=utf-8`)
        .send(await content()),
    );
  };
  serve('/', 'text/html', () => Promise.resolve(PAGE));
  serve('/dashboard/app.js', 'text/javascript', () => readAsset('app.js'));
  serve('/dashboard/app.css', 'text/css', () => readAsset('app.css'));
}
