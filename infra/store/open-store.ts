import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../core/errors';
import { FolderStore } from './folder-store';
import { S3Store } from './s3-store';
import type { Store } from './store';

export function openStore(url: string | undefined, home: string): Store {
  if (url === undefined) return new FolderStore(join(home, 'store'));
  if (url.startsWith('file:///')) return new FolderStore(fileURLToPath(url));
  const [, bucket, prefix = ''] =
    /^s3:\/\/([a-z\d][a-z\d.-]{1,61}[a-z\d])(?:\/([\w./-]*?))?\/?$/.exec(url) ?? [];
  if (bucket !== undefined) return new S3Store(bucket, prefix && `${prefix}/`);
  throw new InputError(`RATCHET_STORE is "${url}", but must be file:///path or s3://bucket/prefix`);
}
