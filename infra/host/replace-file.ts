import { randomUUID } from 'node:crypto';
import { chmod, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

/** In one step, so that a reader never sees half of it. */
export async function replaceFile(path: string, content: string | Buffer, mode: number): Promise<void> {
  const staged = `${path}.${randomUUID()}.ratchet-new`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(staged, content, { mode });
    await chmod(staged, mode);
    await rename(staged, path);
  } finally {
    await rm(staged, { force: true });
  }
}
