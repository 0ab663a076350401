// What `Ratchet` hands out for one method.
export { Family } from '../decide/client/family';
