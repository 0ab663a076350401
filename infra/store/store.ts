/** All that Ratchet asks of storage. Keys are "/"-separated, and a stored value never changes. */
export interface Store {
  get(key: string): Promise<Buffer | undefined>;
  /** Atomic: of racing writers exactly one gets true, and no reader sees part of a value. */
  putIfAbsent(key: string, value: Buffer): Promise<boolean>;
  /** The names directly under a folder, keys and subfolders alike, in code-unit order. */
  list(folder: string): Promise<string[]>;
  delete(key: string): Promise<void>;
}
