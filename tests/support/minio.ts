import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { freePort } from '../../infra/temporal/dev-server';
import { afterTest, scratchFolder } from './cleanup';
import { until } from './waiting';

export const describeWithMinio = process.env.RATCHET_TEST_MINIO ? describe : describe.skip;

/** A real MinIO server for one test. It can be stopped and started again on the same port and data. */
export async function minio() {
  const [data, address] = [scratchFolder(), `127.0.0.1:${await freePort()}`];
  const env = {
    AWS_ENDPOINT_URL: `http://${address}`,
    AWS_ACCESS_KEY_ID: 'test-user',
    AWS_SECRET_ACCESS_KEY: 'test-store-secret',
  };
  const settings = {
    MINIO_ROOT_USER: env.AWS_ACCESS_KEY_ID,
    MINIO_ROOT_PASSWORD: env.AWS_SECRET_ACCESS_KEY,
    MINIO_BROWSER: 'off',
    MINIO_UPDATE: 'off',
    HOME: data,
  };
  let [child, exited] = [];
  const start = async () => {
    child = spawn(
      process.env.RATCHET_TEST_MINIO,
      ['server', `${data}/disk`, '--address', address, '--quiet'],
      { env: settings, stdio: 'ignore' },
    );
    exited = once(child, 'exit');
    await until(() =>
      fetch(`${env.AWS_ENDPOINT_URL}/minio/health/cluster`).then(
        ({ ok }) => ok,
        () => false,
      ),
    );
  };
  const stop = () => (child.kill('SIGKILL'), exited);
  afterTest(stop);
  await start();
  return { env, data, start, stop };
}
