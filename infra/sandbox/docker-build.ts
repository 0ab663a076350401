// Adds what a project's requirements.txt or package.json lists to an image. The engine keeps the result.
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type Docker from 'dockerode';
import { InputError } from '../../core/errors';
import { asText, isRecord, parseJson } from '../../core/json';
import { hashBytes, hashValue } from '../store/hashing';
import { askEngine } from './docker-engine';
import { fileOf, movedUnder, type FileTree } from './file-tree';
import { packTar } from './tarball';

const BUILD_MS = 60 * 60_000;
const LOG_CHARS = 1500;

/** Node looks for node_modules in every folder above a script, and so finds those at the root. */
const STEPS = {
  'requirements.txt':
    'PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install --no-cache-dir --disable-pip-version-check -r requirements.txt',
  'package.json':
    'npm install --omit=dev --no-audit --no-fund --install-links && mv node_modules /node_modules',
};

const building = new Map<string, Promise<string>>();

/** The image's name. Without `network`, only what the files themselves hold can be installed. */
export function buildOn(engine: Docker, base: string, files: FileTree, network: boolean): Promise<string> {
  const steps = Object.entries(STEPS).filter(([name]) => files.has(name));
  const dockerfile = [
    `FROM ${base}`,
    'USER 0',
    'COPY listed /opt/ratchet',
    ...steps.map(([, step]) => `RUN cd /opt/ratchet && ${step}`),
    ...(files.has('package.json') ? ['ENV PATH=/node_modules/.bin:$PATH'] : []),
  ].join('\n');
  const digests = [...files].map(([path, { content }]) => [path, hashBytes(content)]);
  const name = `ratchet-environment:${hashValue([dockerfile, digests]).slice(0, 32)}`;

  const build = async (): Promise<string> => {
    const [known] = await askEngine(() => engine.listImages({ filters: { reference: [name] } }));
    if (known) return name;
    const context = await packTar(movedUnder('listed', files).set('Dockerfile', fileOf(dockerfile)));
    const options = { t: name, forcerm: true, networkmode: network ? undefined : 'none' };
    const log = await askEngine(
      async () => text(await engine.buildImage(Readable.from([context]), options)),
      BUILD_MS,
    );
    const events = log
      .split('\n')
      .map(parseJson)
      .filter((event) => isRecord(event));
    if (!events.some(({ error }) => error)) return name;
    const said = events.map(({ stream, error }) => asText(stream ?? error)).join('');
    throw new InputError(
      `what ${steps.map(([list]) => list).join(' and ')} lists could not be installed. ` +
        (network ? '' : 'Without RATCHET_ALLOW_NETWORK=true, this worker fetches no package. ') +
        // eslint-disable-next-line no-control-regex
        `"sandbox.install: false" leaves it out.\n${said.replace(/\x1b\[\d*m/g, '').slice(-LOG_CHARS)}`,
    );
  };
  const begun = building.get(name) ?? build();
  building.set(name, begun);
  return begun.finally(() => building.delete(name));
}
