import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { codeOf, InputError } from '../../core/errors';
import { isWithin } from '../../core/files/paths';
import { isRecord } from '../../core/json';
import { watchingReads } from '../../infra/host/file-access';

/** A config with every file that it needs, as the API takes it. */
export const uploadSchema = z.strictObject({
  config: z.record(z.string(), z.unknown()).describe('What ratchet.yaml would hold'),
  folder: z
    .string()
    .default('')
    .describe("The folder among the files that the config's paths are relative to"),
  files: z
    .array(
      z.strictObject({
        path: z.string().min(1),
        base64: z.string(),
        mode: z.int().min(0).max(0o777).default(0o644),
      }),
    )
    .max(100_000)
    .default([]),
});

export type Upload = z.output<typeof uploadSchema>;

/** Unpacks an upload for as long as `work` takes, and keeps its config from reading any other file of this machine. */
export async function withUpload<T>(
  { config, files, folder }: Upload,
  work: (cwd: string) => Promise<T>,
): Promise<T> {
  if (isRecord(config.data) && 'huggingface' in config.data)
    throw new InputError('data.huggingface: the server fetches nothing; send the rows');
  const scratch = await realpath(await mkdtemp(join(tmpdir(), 'ratchet-upload-')));
  // A config with no name may be named after its folder.
  const root = join(scratch, 'upload');
  const inside = (path: string): string => {
    if (isWithin(path, root) && !path.includes('\0')) return path;
    throw new InputError(`${path} is not among the uploaded files`);
  };
  try {
    for (const { path, base64, mode } of files) {
      const write = async (target: string): Promise<void> => {
        await mkdir(dirname(target), { recursive: true });
        await writeFile(target, Buffer.from(base64, 'base64'), { mode: mode | 0o400, flag: 'wx' });
      };
      await write(inside(join(root, path))).catch((error: unknown) => {
        throw ['EEXIST', 'ENOTDIR', 'EISDIR', 'ENAMETOOLONG'].includes(codeOf(error) ?? '')
          ? new InputError(`${path} can't be one of the uploaded files`)
          : error;
      });
    }
    const cwd = inside(join(root, folder));
    await mkdir(cwd, { recursive: true });
    return await watchingReads(inside, () => work(cwd));
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.message.replaceAll(`${root}/`, '')) : error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
