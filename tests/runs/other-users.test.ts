import { spawnSync } from 'node:child_process';
import { readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isOwnConnection } from '../../infra/host/peers';
import { canIsolate } from '../../infra/temporal/isolation';
import { startApi } from '../support/api';
import { scratchFolder } from '../support/cleanup';
import { Project } from '../support/project';

const NOBODY = 65534;

describe('a connection from port 0x1234 to port 0x0050', () => {
  const row = (local, uid, inode) => `0: ${local} 0100007F:0050 01 0:0 00:0 0 ${uid} 0 ${inode} 1`;
  const me = process.getuid();

  test.each([
    ["is the owner's", [row('0100007F:1234', me, 7), row('0100007F:4321', NOBODY, 8)], true],
    ["is another user's", [row('0100007F:1234', NOBODY, 7)], false],
    ["was closed, and is listed as root's", [row('0100007F:1234', 0, 0)], false],
    ['has a twin on another address', [row('0100007F:1234', me, 7), row('0200007F:1234', NOBODY, 8)], false],
    ['is not listed', [], false],
  ])('that %s', (_, rows, isLetIn) => {
    const table = join(scratchFolder(), 'tcp');
    writeFileSync(table, ['sl local_address rem_address st', ...rows].join('\n'));
    expect(isOwnConnection({ remotePort: 0x1234, localPort: 0x50 }, [table])).toBe(isLetIn);
  });
});

// It takes root, and a Node that others may run.
const canBeNobody =
  process.getuid() === 0 && spawnSync(process.execPath, ['-v'], { uid: NOBODY }).status === 0;

(canIsolate() && canBeNobody ? describe : describe.skip)('another user', () => {
  test('reaches neither the embedded Temporal server nor an API with no tokens', async () => {
    const project = new Project();
    const api = await startApi(project);
    const { pid, port } = project.server();
    const script = `
      const session = require('node:http2').connect('http://127.0.0.1:${port}');
      const temporal = new Promise((resolve) =>
        session.on('remoteSettings', () => resolve(true)).on('error', () => {}).on('close', () => resolve(false)));
      Promise.all([temporal, fetch('${api.url}/v1/runs')]).then(([answers, { status }]) => {
        console.log(JSON.stringify([answers, status]));
        process.exit();
      });`;
    const seenBy = (uid) =>
      JSON.parse(spawnSync(process.execPath, ['-e', script], { uid, gid: uid, cwd: '/', env: {} }).stdout);

    expect([seenBy(0), seenBy(NOBODY)]).toEqual([
      [true, 200],
      [false, 403],
    ]);
    // Its services have ports of their own, which must not be on the host's loopback either.
    expect(readlinkSync(`/proc/${pid}/ns/net`)).not.toBe(readlinkSync('/proc/self/ns/net'));
  });
});
