export { KEY_USES, type KeyUse } from '../infra/keys/key-files';
export { outlineKeyring, retireKey, rotateKey, type KeyringOutline } from '../infra/keys/rotation';
