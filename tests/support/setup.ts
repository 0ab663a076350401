import fc from 'fast-check';
import { cleanUp } from './cleanup';

fc.configureGlobal({ seed: 20_260_101, numRuns: 200 });
afterEach(cleanUp);
