import { createToken, ROLES } from '../../client/tenancy/tokens';
import { until } from './waiting';

/** A token for each role of tenant `acme`, one with all of them, and one with all for tenant `rival`. */
export function tokensFor(...moreLines) {
  const made = {
    ...Object.fromEntries(
      ROLES.map((role) => [role, createToken({ tenant: 'acme', roles: [role], name: `the-${role}` })]),
    ),
    all: createToken({ tenant: 'acme', roles: ROLES, name: 'lead' }),
    rival: createToken({ tenant: 'rival', roles: ROLES }),
  };
  const lines = [...Object.values(made).map(({ entry }) => entry), ...moreLines].map((line) =>
    JSON.stringify(line),
  );
  return {
    tokens: Object.fromEntries(Object.entries(made).map(([name, { token }]) => [name, token])),
    text: lines.join('\n'),
  };
}

export async function startApi(project, env = {}, flags = '--port 0') {
  const server = project.start(`serve ${flags}`, env);
  const url = await until(() => {
    if (/^error/m.test(server.output.stderr)) throw new Error(server.output.stderr);
    return /listening at (http:[^"]+)/.exec(server.output.stderr)?.[1];
  });
  const call = async (method, path, { token, body, headers } = {}) => {
    const given = {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': 'application/json' }),
      ...headers,
    };
    const response = await fetch(url + path, {
      method,
      headers: given,
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    return {
      status: response.status,
      text,
      json: response.headers.get('content-type').includes('json') ? JSON.parse(text) : undefined,
    };
  };
  return { ...server, url, call };
}
