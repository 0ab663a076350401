import { ServiceError } from '@temporalio/client';
import { sendUpdate } from '../../infra/temporal/updates';

/** Fails with each of these gRPC codes, and then answers with the number of its tries. */
function failing(...codes) {
  let tries = 0;
  return async () => {
    const code = codes[tries++];
    if (code === undefined) return tries;
    const cause = Object.assign(new Error(`status ${code}`), { code, details: '', metadata: {} });
    throw new ServiceError('Workflow Update failed', { cause });
  };
}

test("an Update is sent again while its workflow isn't ready, and a lasting refusal names its cause", async () => {
  expect(await sendUpdate(failing(9))).toBe(2);
  await expect(sendUpdate(failing(7))).rejects.toThrow('Temporal did not take the command: status 7');
});
