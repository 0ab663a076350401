import fc from 'fast-check';
import { cleanUp, scratchFolder } from './cleanup';

fc.configureGlobal({ seed: 20_260_101, numRuns: 200 });
// The test's own process and all its commands share these keyrings, and never see the user's.
beforeEach(() => {
  process.env.RATCHET_KEYS = scratchFolder();
});
afterEach(cleanUp);
