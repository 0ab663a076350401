// Slow cases that repeat another at length, or in a second mode or back end. They run with RATCHET_TEST_THOROUGH=1.
const isThorough = Boolean(process.env.RATCHET_TEST_THOROUGH);

export const ifThorough = (...cases) => (isThorough ? cases : []);
export const describeIfThorough = isThorough ? describe : describe.skip;
